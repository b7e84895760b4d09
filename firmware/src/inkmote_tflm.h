/* The TensorFlow Lite Micro engine. It brings the vendors' kernels: ESP-NN and CMSIS-NN.
 * It is compiled wherever TFLM is on the include path. */
#ifndef INKMOTE_TFLM_H
#define INKMOTE_TFLM_H

#include "inkmote.h"

#if !defined(INKMOTE_WITH_TFLM) && defined(__has_include)
#if __has_include("tensorflow/lite/micro/micro_interpreter.h")
#define INKMOTE_WITH_TFLM
#endif
#endif

#ifdef ESP_PLATFORM
#include "sdkconfig.h"
#endif

/* ESP-NN's vector kernels rearrange a layer's filters in the arena. */
#if defined(CONFIG_IDF_TARGET_ESP32S3) || defined(CONFIG_IDF_TARGET_ESP32P4)
#define INKMOTE_TFLM_COPIES_FILTERS 1
#else
#define INKMOTE_TFLM_COPIES_FILTERS 0
#endif

#ifdef __cplusplus
extern "C" {
#endif

extern const inkmote_engine inkmote_tflm;

#ifdef __cplusplus
}
#endif
#endif
