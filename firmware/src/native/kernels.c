#include "kernels.h"

const inkmote_kernels *inkmote_kernels_for(int32_t rows) {
  (void)rows;
#if defined(INKMOTE_AVX2)
  if (rows >= 8 && __builtin_cpu_supports("avx2")) return &inkmote_avx2_kernels;
#elif defined(INKMOTE_NEON)
  if (rows >= 4) return &inkmote_neon_kernels;
#elif defined(INKMOTE_HELIUM)
  if (rows >= 4) return &inkmote_helium_kernels;
#endif
#if defined(INKMOTE_DESKTOP)
  return &inkmote_desktop_kernels;
#elif defined(INKMOTE_ARM_DSP)
  return &inkmote_arm_dsp_kernels;
#elif defined(INKMOTE_THUMB1)
  return &inkmote_thumb1_kernels;
#elif defined(INKMOTE_PORTABLE)
  return &inkmote_portable_kernels;
#else
  return &inkmote_reference_kernels;
#endif
}
