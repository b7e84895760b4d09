#include "scalar.h"

void inkmote_multiply_in_parts(inkmote_summer *sum_rows, const inkmote_matrix *matrix,
                               const void *inputs, int8_t *out) {
  enum { ROWS_AT_A_TIME = 16 };
  for (int32_t rows = matrix->rows, first = 0; first < rows; first += ROWS_AT_A_TIME) {
    int32_t sums[ROWS_AT_A_TIME * LANES];
    inkmote_matrix part = some_rows(matrix, first, min32(rows - first, ROWS_AT_A_TIME));
    sum_rows(&part, inputs, sums);
    for (int32_t row = 0; row < part.rows; row++, out++) {
      inkmote_scaling scaling = part.scalings[row];
      UNROLL(4) for (int32_t lane = 0; lane < LANES; lane++) {
        out[lane * rows] = requantize(sums[row * LANES + lane], scaling);
      }
    }
  }
}
