/* Which kernels this build has, from what the compiler says of its target. */
#ifndef INKMOTE_PROCESSOR_H
#define INKMOTE_PROCESSOR_H

#include <stdint.h>

#if defined(__GNUC__) && !defined(_MSC_VER) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define INKMOTE_GNU_C /* its assembly and its vectors */
#endif

#if defined(INKMOTE_REFERENCE)
#define INKMOTE_KERNELS "reference"
#elif defined(INKMOTE_PORTABLE)
#define INKMOTE_KERNELS "portable"
#elif defined(INKMOTE_GNU_C) && defined(__ARM_FEATURE_MVE)
#define INKMOTE_HELIUM
#define INKMOTE_KERNELS "helium"
#elif defined(INKMOTE_GNU_C) && defined(__thumb__) && __ARM_ARCH_ISA_THUMB == 1 && __ARM_ARCH >= 6
#define INKMOTE_THUMB1
#define INKMOTE_KERNELS "thumb1"
#elif defined(INKMOTE_GNU_C) && defined(__ARM_FEATURE_DSP) && defined(__thumb2__)
#define INKMOTE_ARM_DSP
#define INKMOTE_KERNELS "arm-dsp"
#elif UINTPTR_MAX > UINT32_MAX
#define INKMOTE_DESKTOP
#define INKMOTE_KERNELS "desktop"
#if defined(INKMOTE_GNU_C) && defined(__x86_64__)
#define INKMOTE_AVX2
#elif defined(INKMOTE_GNU_C) && defined(__aarch64__) && defined(__ARM_NEON)
#define INKMOTE_NEON
#endif
#else
#define INKMOTE_PORTABLE
#define INKMOTE_KERNELS "portable"
#endif

#endif
