/* For x86-64 with AVX2, which is asked for at run time. Sums lie as [lane][row]. */
#include "processor.h"

#ifdef INKMOTE_AVX2

#include "avx2.h"
#include "gather.h"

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

const inkmote_kernels inkmote_avx2_kernels = {multiply, start_sums, finish_sums, update_state,
                                              inkmote_avx2_many};

#endif
