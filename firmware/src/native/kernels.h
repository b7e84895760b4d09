/* The matrix products, once in portable C and once for Arm's DSP extension.
 *
 * Four input vectors, the lanes, are widened to 16 bits once and then share every weight that is
 * loaded. How they lie in the packed buffer is each implementation's own affair. */
#ifndef INKMOTE_KERNELS_H
#define INKMOTE_KERNELS_H

#include "../network/model.h"
#include "../numbers.h"

#if defined(__ARM_FEATURE_DSP) && defined(__thumb2__) && defined(__GNUC__) && \
    !defined(INKMOTE_PORTABLE)
#define INKMOTE_ARM_DSP 1
#define INKMOTE_KERNELS "arm-dsp"
#else
#define INKMOTE_ARM_DSP 0
#define INKMOTE_KERNELS "portable"
#endif

enum { LANES = 4 };

typedef struct {
  const int8_t *weights;
  int32_t row_bytes;
  int32_t rows;
  int32_t depth; /* a multiple of 8: inputs past the true depth are zero */
  const inkmote_scaling *scalings;
} inkmote_matrix;

static inline int32_t padded_depth(int32_t depth) { return (depth + 7) & ~7; }

/* Widens `count` values into one lane, from position `at`. Lanes are filled in order. */
void inkmote_pack(const int8_t *values, int32_t count, int32_t at, int32_t lane, int32_t depth,
                  int16_t *packed);

/* The same for the single vector that inkmote_finish_sums() takes. */
void inkmote_pack_alone(const int8_t *values, int32_t count, int16_t *packed);

/* out[lane][row] = the requantized product, bias included. */
void inkmote_multiply(const inkmote_matrix *matrix, const int16_t *packed, int8_t *out);

/* sums[row][lane] = bias + product. */
void inkmote_start_sums(const inkmote_matrix *matrix, const int16_t *packed, int32_t *sums);

/* out[row] = requantized (sums[row][0] + the product with one vector). The rows are even. */
void inkmote_finish_sums(const inkmote_matrix *matrix, const int16_t *packed, const int32_t *sums,
                         int8_t *out);

static inline int32_t saturate8(int32_t value) {
#if INKMOTE_ARM_DSP
  __asm__("ssat %0, #8, %1" : "=r"(value) : "r"(value) : "cc");
  return value;
#else
  return clamp32(value, INT8_MIN, INT8_MAX);
#endif
}

/* TFLM rounds twice: the doubled high product to nearest, then the shift away from zero. */
static inline int8_t requantize(int32_t sum, inkmote_scaling scaling) {
  /* One more bit of the product rounds it, so its low word is never needed. */
  int32_t high = (int32_t)((int64_t)(sum * 2) * (int64_t)((uint32_t)scaling.multiplier * 2) >> 32);
  high = ((high + 1) >> 1) + scaling.offset;
  return (int8_t)saturate8((high + (sum >> 31)) >> scaling.shift);
}

#endif
