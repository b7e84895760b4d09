/* The arithmetic that kernels share, a number at a time. */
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

enum { STEP = 8 /* inputs in one turn of a loop */ };

static inline int32_t whole_steps(int32_t depth) { return (depth + STEP - 1) & -STEP; }

/* sums[row][lane] = bias + product, for inputs in a kernel's own layout. */
typedef void inkmote_summer(const inkmote_matrix *matrix, const void *inputs, int32_t *sums);

/* Sums a few rows at a time, and requantizes them to out[lane][row]. */
void inkmote_multiply_in_parts(inkmote_summer *sum_rows, const inkmote_matrix *matrix,
                               const void *inputs, int8_t *out);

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

/* sum * multiplier / 2^31, to the nearest. A sum lies within +-2^30. */
static ALWAYS_INLINE int32_t high_product(int32_t sum, int32_t multiplier) {
#ifdef INKMOTE_THUMB1
  /* From 16-bit halves, as there is no long multiplication. */
  int32_t low = (int16_t)sum, high = (sum - low) >> 16;
  int32_t by_low = multiplier & 0xFFFF, by_high = multiplier >> 16;
  int32_t middle = (low * by_low >> 16) + low * by_high + high * by_low;
  return high * by_high * 2 + (((middle >> 14) + 1) >> 1);
#else
  /* One more bit of the product rounds it, so its low word is never needed. */
  return ((int32_t)((int64_t)(sum * 2) * (int64_t)((uint32_t)multiplier * 2) >> 32) + 1) >> 1;
#endif
}

/* The sum's sign makes the shift round halves away from zero. */
static ALWAYS_INLINE int8_t requantize(int32_t sum, inkmote_scaling scaling) {
  int32_t value = high_product(sum, scaling.multiplier) + scaling.offset + (sum >> 31);
  return (int8_t)saturate(value >> scaling.shift, 8);
}

#endif
