/* The products in plain C. Their core, four lanes by a matrix, is in a lanes_*.c file. */
#include "tuning.h"

#if !INKMOTE_ARM_DSP

enum { ROWS_AT_A_TIME = 24, ROWS_BY_ONE = 8, RUN = INKMOTE_VECTORS ? 1 : 8 };

void inkmote_pack_alone(const int8_t *restrict values, int32_t count, int16_t *restrict packed) {
  for (int32_t index = 0; index < count; index++) packed[index] = values[index];
}

WIDEST_VECTORS void inkmote_multiply(const inkmote_matrix *matrix, const int16_t *packed,
                                     int8_t *restrict out) {
  inkmote_matrix part = *matrix;
  for (int32_t rows = matrix->rows, left = rows; left > 0; left -= part.rows) {
    int32_t sums[ROWS_AT_A_TIME][LANES];
    part.rows = min32(left, ROWS_AT_A_TIME);
    inkmote_start_sums(&part, packed, (int32_t *)sums);
    for (int32_t row = 0; row < part.rows; row++, out++) {
      inkmote_scaling scaling = part.scalings[row];
      UNROLL(4) for (int32_t lane = 0; lane < LANES; lane++) {
        out[lane * rows] = requantize(sums[row][lane], scaling);
      }
    }
    part.weights += part.rows * part.row_bytes;
    part.scalings += part.rows;
  }
}

static ALWAYS_INLINE void finish_rows(const inkmote_matrix *matrix, int32_t first, int32_t rows,
                                      const int16_t *packed, const int32_t *started,
                                      int8_t *restrict out) {
  const int8_t *weights[ROWS_BY_ONE];
  int32_t sums[ROWS_BY_ONE];
  UNROLL(8) for (int32_t row = 0; row < rows; row++) {
    weights[row] = matrix->weights + (first + row) * matrix->row_bytes;
    sums[row] = started[(first + row) * LANES];
  }
  for (int32_t start = 0; start < matrix->depth; start += RUN) {
    UNROLL(8) for (int32_t at = 0; at < RUN; at++) {
      UNROLL(8) for (int32_t row = 0; row < rows; row++) {
        sums[row] += (int16_t)weights[row][start + at] * packed[start + at];
      }
    }
  }
  UNROLL(8) for (int32_t row = 0; row < rows; row++) {
    out[first + row] = requantize(sums[row], matrix->scalings[first + row]);
  }
}

WIDEST_VECTORS void inkmote_finish_sums(const inkmote_matrix *matrix, const int16_t *packed,
                                        const int32_t *sums, int8_t *restrict out) {
  int32_t row = 0;
  for (; row + ROWS_BY_ONE <= matrix->rows; row += ROWS_BY_ONE)
    finish_rows(matrix, row, ROWS_BY_ONE, packed, sums, out);
  for (; row < matrix->rows; row++) finish_rows(matrix, row, 1, packed, sums, out);
}

#endif
