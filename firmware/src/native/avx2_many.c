/* Many patches under AVX2. The weights are turned once, on the stack, so that a vector holds four
 * of each of eight rows. Then no sum has to be gathered across a vector. */
#include "processor.h"

#ifdef INKMOTE_AVX2

#include "avx2.h"

enum { POSITIONS = 8, ROWS = 8, QUAD = 4 };
enum { FEWEST_POSITIONS = 16, MOST_BANDS = 8, MOST_VECTORS = 512, MOST_SPAN = 4096 };
enum { MOST_PAIR = INT16_MAX / INT8_MAX };

/* Eight rows. The last band may overlap the one before. */
typedef struct {
  scalings by;
  numbers raised_bias; /* for inputs that are raised by 128 */
  const __m256i *quads;
  int32_t first;
} band;

static INLINE band turn_rows(const inkmote_matrix *matrix, int32_t first, __m256i *quads) {
  band rows = {load_scalings(matrix->scalings + first, 4), {0}, quads, first};
  numbers totals = {0};
  for (int32_t at = 0; at < matrix->depth; at += BLOCK) {
    const int8_t *weights = matrix->weights + first * matrix->row_bytes + at;
    __m256i inside = _mm256_cmpgt_epi8(_mm256_set1_epi8((char)min32(matrix->depth - at, BLOCK)),
                                       _mm256_broadcastsi128_si256(_mm_setr_epi8(
                                           0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)));
    UNROLL(4) for (int32_t row = 0; row < 4; row++, weights += matrix->row_bytes) {
      quads[row] = inside & load_halves(weights, weights + 4 * matrix->row_bytes);
    }
    transpose(quads);
    UNROLL(4)
    for (int32_t quad = 0; quad < 4; quad++)
      totals += unsigned_products(_mm256_set1_epi8(1), *quads++);
  }
  rows.raised_bias = rows.by.bias - 128 * totals;
  return rows;
}

/* Raised by 128, inputs need no sign moved. That is exact if no two neighbours could overflow 16
 * bits, as is usual after a ReLU. */
static INLINE bool raise_inputs(const int8_t *input, int32_t span, int8_t *raised) {
  __m128i most = _mm_setzero_si128();
  for (int32_t at = 0; at < span; at += BLOCK) {
    __m128i block = load_half(input + at) ^ _mm_set1_epi8(INT8_MIN);
    _mm_storeu_si128((void *)(raised + at), block);
    most = _mm_max_epi16(most, _mm_maddubs_epi16(block, _mm_set1_epi8(1)));
  }
  return !_mm_movemask_epi8(_mm_cmpgt_epi16(most, _mm_set1_epi16(MOST_PAIR)));
}

static INLINE void multiply_band(const band *rows, const int8_t *input, ptrdiff_t step,
                                 int32_t depth, bool raised, int8_t *out, ptrdiff_t out_step) {
  numbers sums[POSITIONS];
  UNROLL(8)
  for (int32_t position = 0; position < POSITIONS; position++)
    sums[position] = raised ? rows->raised_bias : rows->by.bias;
  const __m256i *weights = rows->quads;
  for (const int8_t *end = input + depth; input < end; input += QUAD, weights++) {
    UNROLL(8) for (int32_t position = 0; position < POSITIONS; position++) {
      int32_t quad;
      memcpy(&quad, input + position * step, QUAD);
      __m256i inputs = _mm256_set1_epi32(quad);
      sums[position] += raised ? unsigned_products(inputs, *weights) : products(inputs, *weights);
    }
  }
  UNROLL(8) for (int32_t position = 0; position < POSITIONS; position++) {
    store_bytes(out + position * out_step + rows->first,
                (numbers)rescale(sums[position], &rows->by));
  }
}

TARGET int32_t inkmote_avx2_many(const inkmote_matrix *matrix, const int8_t *input, int32_t step,
                                 int32_t count, int8_t *out) {
  int32_t rows = matrix->rows, depth = matrix->depth, band_count = divide_up(rows, ROWS);
  int32_t vectors = whole_blocks(depth) / QUAD, done = 0;
  if (count < FEWEST_POSITIONS || band_count > MOST_BANDS || band_count * vectors > MOST_VECTORS)
    return 0;
  __m256i quads[MOST_VECTORS];
  band bands[MOST_BANDS];
  for (int32_t index = 0; index < band_count; index++)
    bands[index] = turn_rows(matrix, min32(index * ROWS, rows - ROWS), quads + index * vectors);
  int8_t raised[MOST_SPAN + BLOCK];
  int32_t span = (POSITIONS - 1) * step + depth;
  bool may_raise =
      step >= 0 && step % 2 == 0 && span <= MOST_SPAN; /* an odd step changes the neighbours */
  for (; done + POSITIONS <= count;
       done += POSITIONS, input += POSITIONS * step, out += POSITIONS * rows) {
    bool fits = may_raise && raise_inputs(input, span, raised);
    for (const band *one = bands; one < bands + band_count; one++) {
      if (fits)
        multiply_band(one, raised, step, depth, true, out, rows);
      else
        multiply_band(one, input, step, depth, false, out, rows);
    }
  }
  return done;
}

#endif
