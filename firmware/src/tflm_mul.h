// The MUL operator. The TFLM in Chirale_TensorFlowLite 2.0 runs an int16 MUL without ever working
// out its multiplier, so there it gets that step from us.
#ifndef INKMOTE_TFLM_MUL_H
#define INKMOTE_TFLM_MUL_H

#include "tensorflow/lite/kernels/internal/quantization_util.h"
#include "tensorflow/lite/micro/kernels/mul.h"
#include "tensorflow/lite/micro/micro_context.h"

namespace inkmote {

inline auto register_mul() -> decltype(tflite::Register_MUL()) {
  auto mul = tflite::Register_MUL();
#if __has_include("Chirale_TensorFlowLite.h")
  mul.prepare = [](TfLiteContext *context, TfLiteNode *node) {
    tflite::MicroContext *micro = tflite::GetMicroContext(context);
    auto scale_of = [micro](int index) {
      TfLiteTensor *tensor = micro->AllocateTempTfLiteTensor(index);
      double scale = tensor->params.scale;
      micro->DeallocateTempTfLiteTensor(tensor);
      return scale;
    };
    auto *data = static_cast<tflite::OpDataMul *>(node->user_data);
    *data = {};
    data->output_activation_min = INT16_MIN;
    data->output_activation_max = INT16_MAX;
    double product = scale_of(node->inputs->data[0]) * scale_of(node->inputs->data[1]);
    tflite::QuantizeMultiplier(product / scale_of(node->outputs->data[0]), &data->output_multiplier,
                               &data->output_shift);
    return kTfLiteOk;
  };
#endif
  return mul;
}

}  // namespace inkmote

#endif
