/* For 32-bit processors with a plain multiplier, such as RISC-V and Xtensa.
 *
 * A word holds two lanes as low + 65536 * high, so one multiplication serves both. Weights lie
 * within +-127, so two such products add up within 16 bits a lane, and only then must the lanes be
 * parted. The high one is summed on its own; the low one is what remains of the words' sum. */
#include <string.h>

#include "tuning.h"

#if !INKMOTE_ARM_DSP && !INKMOTE_VECTORS

enum { PAIRS = LANES / 2, ROWS = 3, RUN = 8, HALF = 0x8000 };

static ALWAYS_INLINE uint32_t word_at(const int16_t *packed, int32_t index) {
  uint32_t word;
  memcpy(&word, ALIGNED(packed + 2 * index, sizeof word), sizeof word);
  return word;
}

static ALWAYS_INLINE void put(int16_t *place, bool high, int32_t value) {
  uint32_t word = high ? word_at(place, 0) + ((uint32_t)value << 16) : (uint32_t)value;
  memcpy(ALIGNED(place, sizeof word), &word, sizeof word);
}

static ALWAYS_INLINE void put_all(const int8_t *values, int32_t count, bool high, int16_t *packed) {
  const int8_t *end = values + count;
  for (; end - values >= 4; values += 4, packed += 4 * LANES) {
    UNROLL(4) for (int32_t at = 0; at < 4; at++) put(packed + at * LANES, high, values[at]);
  }
  for (; values < end; packed += LANES) put(packed, high, *values++);
}

void inkmote_pack(const int8_t *values, int32_t count, int32_t at, int32_t lane, int32_t depth,
                  int16_t *packed) {
  (void)depth;
  packed += at * LANES + (lane & ~1);
  if (lane & 1)
    put_all(values, count, true, packed);
  else
    put_all(values, count, false, packed);
}

static ALWAYS_INLINE void sum_rows(const inkmote_matrix *matrix, int32_t first, int32_t rows,
                                   const int16_t *packed, int32_t *restrict out) {
  const int8_t *weights[ROWS];
  uint32_t words[ROWS][PAIRS] = {{0}};
  int32_t highs[ROWS][PAIRS] = {{0}};
  UNROLL(3) for (int32_t row = 0; row < rows; row++) {
    weights[row] = matrix->weights + (first + row) * matrix->row_bytes;
  }
  for (int32_t start = 0; start < matrix->depth; start += RUN, packed += RUN * LANES) {
    UNROLL(4) for (int32_t at = 0; at < RUN; at += 2) {
      UNROLL(3) for (int32_t row = 0; row < rows; row++) {
        UNROLL(2) for (int32_t pair = 0; pair < PAIRS; pair++) {
          /* HALF keeps a negative low lane from borrowing from the high one. */
          uint32_t both =
              HALF + (uint32_t)weights[row][start + at] * word_at(packed, at * PAIRS + pair) +
              (uint32_t)weights[row][start + at + 1] * word_at(packed, (at + 1) * PAIRS + pair);
          words[row][pair] += both;
          highs[row][pair] += (int32_t)both >> 16;
        }
      }
    }
  }
  uint32_t halves = (uint32_t)matrix->depth / 2 * HALF;
  UNROLL(3) for (int32_t row = 0; row < rows; row++) {
    int32_t bias = matrix->scalings[first + row].bias;
    UNROLL(2) for (int32_t pair = 0; pair < PAIRS; pair++) {
      *out++ = bias + (int32_t)(words[row][pair] - halves - ((uint32_t)highs[row][pair] << 16));
      *out++ = bias + highs[row][pair];
    }
  }
}

void inkmote_start_sums(const inkmote_matrix *matrix, const int16_t *packed, int32_t *sums) {
  int32_t row = 0;
  for (; row + ROWS <= matrix->rows; row += ROWS)
    sum_rows(matrix, row, ROWS, packed, sums + row * LANES);
  for (; row < matrix->rows; row++) sum_rows(matrix, row, 1, packed, sums + row * LANES);
}

#endif
