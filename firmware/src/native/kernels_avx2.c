/* For x86-64 with AVX2, which is asked for at run time. A matrix has at least eight rows.
 *
 * VPMADDUBSW multiplies unsigned by signed bytes and adds neighbours in 16 bits. So an input gives
 * its sign to the weight: two products of 128 and 127 just fit. Sums lie as [lane][row]. */
#include "scalar.h"

#ifdef INKMOTE_AVX2

#include <immintrin.h>
#include <string.h>

#include "gather.h"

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

/* Four rows in the low half, and in the high half those that lie `apart` rows further. */
static INLINE scalings load_scalings(const inkmote_scaling *first, int32_t apart) {
  __m256i rows[4];
  UNROLL(4) for (int32_t row = 0; row < 4; row++) {
    rows[row] = apart ? load_halves(first + row, first + row + apart) : load_twice(first + row);
  }
  __m256i a = _mm256_unpacklo_epi32(rows[0], rows[1]), b = _mm256_unpacklo_epi32(rows[2], rows[3]);
  __m256i c = _mm256_unpackhi_epi32(rows[0], rows[1]), d = _mm256_unpackhi_epi32(rows[2], rows[3]);
  return (scalings){(numbers)_mm256_unpacklo_epi64(a, b), (numbers)_mm256_unpackhi_epi64(a, b),
                    (numbers)_mm256_unpacklo_epi64(c, d), (numbers)_mm256_unpackhi_epi64(c, d)};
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

static INLINE numbers products(__m256i inputs, __m256i weights) {
  __m256i pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(inputs), _mm256_sign_epi8(weights, inputs));
  return (numbers)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}

/* Each half of the result has the totals of that half of the four. VPHADDD is slower. */
static INLINE numbers totals(const numbers *four) {
  __m256i pairs[2];
  UNROLL(2) for (int32_t pair = 0; pair < 2; pair++) {
    __m256i a = (__m256i)four[2 * pair], b = (__m256i)four[2 * pair + 1];
    pairs[pair] = _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
  }
  return (numbers)_mm256_unpacklo_epi64(pairs[0], pairs[1]) +
         (numbers)_mm256_unpackhi_epi64(pairs[0], pairs[1]);
}

/* One block of the four lanes, two to a vector, by four rows. */
static INLINE void add_block(const __m256i *inputs, const int8_t *weights, ptrdiff_t row_bytes,
                             numbers parts[2][4]) {
  UNROLL(4) for (int32_t row = 0; row < 4; row++) {
    UNROLL(2) for (int32_t pair = 0; pair < 2; pair++) {
      parts[pair][row] += products(inputs[pair], load_twice(weights + row * row_bytes));
    }
  }
}

/* A block of each lane in turn, so that one load takes two lanes. */
static INLINE const int8_t *interleave(const inkmote_lanes *lanes, ptrdiff_t depth,
                                       int8_t *scratch) {
  int8_t *blocks = scratch + LANES * depth;
  blocks += (uintptr_t)blocks & BLOCK; /* no load then straddles two cache lines */
  gather(lanes, LANES, scratch);
  for (ptrdiff_t at = 0; at < depth; at += BLOCK) {
    UNROLL(2) for (int32_t lane = 0; lane < LANES; lane += 2) {
      const int8_t *block = scratch + lane * depth + at;
      _mm256_store_si256((void *)(blocks + at * LANES + lane * BLOCK),
                         load_halves(block, block + depth));
    }
  }
  return blocks;
}

/* Four rows by four lanes at a time, into `out` or else `kept`. The last four may overlap. */
static INLINE void by_lanes(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int32_t depth,
                            int8_t *out, int32_t *kept, bool keeps, void *scratch) {
  const __m256i *blocks = (const void *)interleave(lanes, depth, scratch);
  const inkmote_matrix m = *matrix;
  for (int32_t next = 0; next < m.rows; next += 4) {
    int32_t first = min32(next, m.rows - 4);
    const int8_t *weights = m.weights + first * m.row_bytes;
    numbers parts[2][4] = {{{0}}};
    add_block(blocks, weights, m.row_bytes, parts);
    for (ptrdiff_t block = 1; block < depth / BLOCK; block++)
      add_block(blocks + 2 * block, weights + block * BLOCK, m.row_bytes, parts);
    scalings by = load_scalings(m.scalings + first, 0);
    numbers sums[2] = {totals(parts[0]) + by.bias, totals(parts[1]) + by.bias};
    if (keeps) {
      UNROLL(4) for (int32_t lane = 0; lane < LANES; lane++) {
        memcpy(kept + lane * m.rows + first, (const int32_t *)sums + 4 * lane, 4 * sizeof *kept);
      }
      continue;
    }
    __m128i bytes = _mm_packs_epi16(narrow(rescale(sums[0], &by)), narrow(rescale(sums[1], &by)));
    UNROLL(4) for (int32_t lane = 0; lane < LANES; lane++) {
      memcpy(out + lane * m.rows + first, (const int8_t *)&bytes + 4 * lane, 4);
    }
  }
}

static TARGET void multiply(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int8_t *out,
                            void *scratch) {
  if (matrix->depth <= BLOCK) /* a first layer, whose lanes then stay in registers */
    by_lanes(matrix, lanes, BLOCK, out, NULL, false, scratch);
  else
    by_lanes(matrix, lanes, whole_blocks(matrix->depth), out, NULL, false, scratch);
}

static TARGET void start_sums(const inkmote_matrix *matrix, const inkmote_lanes *lanes,
                              int32_t *sums, void *scratch) {
  by_lanes(matrix, lanes, whole_blocks(matrix->depth), NULL, sums, true, scratch);
}

/* Eight rows at a time, and two blocks of each. */
static TARGET void finish_sums(const inkmote_matrix *matrix, const int8_t *h, const int32_t *sums,
                               int32_t lane, int8_t *out, void *scratch) {
  const inkmote_matrix m = *matrix;
  h = padded_to(2 * BLOCK, h, m.depth, scratch);
  for (int32_t next = 0; next < m.rows; next += 8) {
    int32_t first = min32(next, m.rows - 8);
    const int8_t *weights = m.weights + first * m.row_bytes;
    numbers parts[8];
    UNROLL(8)
    for (ptrdiff_t row = 0; row < 8; row++)
      parts[row] = products(load(h), load(weights + row * m.row_bytes));
    for (ptrdiff_t at = 2 * BLOCK; at < m.depth; at += 2 * BLOCK) {
      UNROLL(8) for (ptrdiff_t row = 0; row < 8; row++) {
        parts[row] += products(load(h + at), load(weights + row * m.row_bytes + at));
      }
    }
    __m256i low = (__m256i)totals(parts), high = (__m256i)totals(parts + 4);
    numbers whole = (numbers)_mm256_permute2x128_si256(low, high, 0x21) +
                    (numbers)_mm256_blend_epi32(low, high, 0xF0) +
                    (numbers)load(sums + lane * m.rows + first);
    scalings by = load_scalings(m.scalings + first, 4);
    store_bytes(out + first, (numbers)rescale(whole, &by));
  }
}

/* VPGATHERDD is no faster than these, and QEMU 7.2 gets it wrong. */
static INLINE numbers knots_at(const uint16_t *table, numbers index) {
  numbers both = {0};
  UNROLL(8) for (int32_t at = 0; at < 8; at++) {
    int32_t two;
    memcpy(&two, table + (uint32_t)index[at], sizeof two);
    both[at] = two;
  }
  return both;
}

static INLINE numbers activate(const int16_t *table, const int8_t *gates) {
  return (numbers)_mm256_cvtepi16_epi32(
      _mm_setr_epi16(table[gates[0]], table[gates[1]], table[gates[2]], table[gates[3]],
                     table[gates[4]], table[gates[5]], table[gates[6]], table[gates[7]]));
}

static INLINE numbers at_most(numbers values, int32_t limit) {
  return (numbers)_mm256_min_epi32((__m256i)values, _mm256_set1_epi32(limit));
}

static INLINE numbers load_cells(const int16_t *cell) {
  return (numbers)_mm256_cvtepi16_epi32(load_half(cell));
}

static INLINE numbers store_cells(int16_t *cell, numbers values) {
  _mm_storeu_si128((void *)cell, narrow((__m256i)values));
  return load_cells(cell);
}

#include "lstm_state.h"

const inkmote_kernels inkmote_avx2_kernels = {multiply, start_sums, finish_sums, update_state};

#endif
