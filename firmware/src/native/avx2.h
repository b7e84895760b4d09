/* What the AVX2 kernels share. A matrix has at least eight rows. */
#ifndef INKMOTE_AVX2_H
#define INKMOTE_AVX2_H

#include <immintrin.h>

#include "scalar.h"

#define TARGET __attribute__((target("avx2")))
#define INLINE TARGET ALWAYS_INLINE

typedef int32_t numbers __attribute__((vector_size(32)));

typedef struct {
  numbers bias, multiplier, offset, shift;
} scalings;

static INLINE __m256i load(const void *place) { return _mm256_loadu_si256(place); }
static INLINE __m128i load_half(const void *place) { return _mm_loadu_si128(place); }

static INLINE __m256i load_halves(const void *low, const void *high) {
  return _mm256_inserti128_si256(_mm256_castsi128_si256(load_half(low)), load_half(high), 1);
}

static INLINE __m256i load_twice(const void *place) {
  return _mm256_broadcastsi128_si256(load_half(place));
}

/* Each half of four vectors, as a square of 32-bit numbers. */
static INLINE void transpose(__m256i *rows) {
  __m256i a = _mm256_unpacklo_epi32(rows[0], rows[1]), b = _mm256_unpacklo_epi32(rows[2], rows[3]);
  __m256i c = _mm256_unpackhi_epi32(rows[0], rows[1]), d = _mm256_unpackhi_epi32(rows[2], rows[3]);
  rows[0] = _mm256_unpacklo_epi64(a, b);
  rows[1] = _mm256_unpackhi_epi64(a, b);
  rows[2] = _mm256_unpacklo_epi64(c, d);
  rows[3] = _mm256_unpackhi_epi64(c, d);
}

/* Four rows in the low half, and in the high half those that lie `apart` rows further. */
static INLINE scalings load_scalings(const inkmote_scaling *first, int32_t apart) {
  __m256i rows[4];
  UNROLL(4) for (int32_t row = 0; row < 4; row++) {
    rows[row] = apart ? load_halves(first + row, first + row + apart) : load_twice(first + row);
  }
  transpose(rows);
  return (scalings){(numbers)rows[0], (numbers)rows[1], (numbers)rows[2], (numbers)rows[3]};
}

/* Requantizes, short of saturating. */
static INLINE __m256i rescale(numbers sums, const scalings *by) {
  __m256i values = (__m256i)sums, multiplier = (__m256i)by->multiplier;
  __m256i even = _mm256_mul_epi32(values, multiplier) + (1 << 30);
  __m256i odd = _mm256_mul_epi32(_mm256_srli_epi64(values, 32), _mm256_srli_epi64(multiplier, 32)) +
                (1 << 30);
  numbers high =
      (numbers)_mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_slli_epi64(odd, 1), 0xAA);
  return (__m256i)((high + by->offset + (sums >> 31)) >> by->shift);
}

static INLINE __m128i narrow(__m256i values) {
  return _mm_packs_epi32(_mm256_castsi256_si128(values), _mm256_extracti128_si256(values, 1));
}

static INLINE void store_bytes(int8_t *out, numbers values) {
  __m128i halves = narrow((__m256i)values);
  _mm_storel_epi64((void *)out, _mm_packs_epi16(halves, halves));
}

/* Sums of four products. Neighbours are first added in 16 bits, which must hold them. */
static INLINE numbers unsigned_products(__m256i unsigned_inputs, __m256i weights) {
  return (numbers)_mm256_madd_epi16(_mm256_maddubs_epi16(unsigned_inputs, weights),
                                    _mm256_set1_epi16(1));
}

/* An input gives its sign to the weight: two products of 128 and 127 just fit. */
static INLINE numbers products(__m256i inputs, __m256i weights) {
  return unsigned_products(_mm256_abs_epi8(inputs), _mm256_sign_epi8(weights, inputs));
}

int32_t inkmote_avx2_many(const inkmote_matrix *matrix, const int8_t *input, int32_t step,
                          int32_t count, int8_t *out);

#endif
