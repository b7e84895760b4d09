/* What the kernels without vectors share. */
#ifndef INKMOTE_SCALAR_H
#define INKMOTE_SCALAR_H

#include "kernels.h"

#define PRAGMA(words) _Pragma(#words)
#ifdef __GNUC__
#define UNROLL(times) PRAGMA(GCC unroll times)
#define NEVER_INLINE __attribute__((noinline))
#else
#define UNROLL(times)
#define NEVER_INLINE
#endif

void inkmote_update_state(const inkmote_tables *tables, const int8_t *gates, int32_t units,
                          int16_t *cell, int8_t *h);

static inline bool rows_are_aligned(const inkmote_matrix *matrix) {
  return ((uintptr_t)matrix->weights | (uintptr_t)matrix->row_bytes) % 4 == 0;
}

/* `bits` is a constant. */
static ALWAYS_INLINE int32_t saturate(int32_t value, int32_t bits) {
  int32_t most = (1 << (bits - 1)) - 1;
#ifdef INKMOTE_ARM_DSP
  return most == INT8_MAX ? (int32_t)__builtin_arm_ssat(value, 8)
                          : (int32_t)__builtin_arm_ssat(value, 16);
#else
  return (uint32_t)value + (uint32_t)most + 1 < 1u << bits ? value : value >> 31 ^ most;
#endif
}

static ALWAYS_INLINE int8_t requantize(int32_t sum, inkmote_scaling scaling) {
  /* One more bit of the product rounds it, so its low word is never needed. */
  int32_t high = (int32_t)((int64_t)(sum * 2) * (int64_t)((uint32_t)scaling.multiplier * 2) >> 32);
  high = ((high + 1) >> 1) + scaling.offset;
  return (int8_t)saturate((high + (sum >> 31)) >> scaling.shift, 8);
}

#endif
