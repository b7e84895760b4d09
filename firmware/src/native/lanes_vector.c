/* For desktops. Each lane lies whole, so that compilers turn these loops into vector products. */
#include "tuning.h"

#if INKMOTE_VECTORS

enum { ROWS = 4 };

void inkmote_pack(const int8_t *values, int32_t count, int32_t at, int32_t lane, int32_t depth,
                  int16_t *packed) {
  inkmote_pack_alone(values, count, packed + lane * depth + at);
}

static ALWAYS_INLINE void sum_rows(const inkmote_matrix *matrix, int32_t first, int32_t rows,
                                   const int16_t *packed, int32_t *restrict out) {
  const int8_t *weights = matrix->weights + first * matrix->row_bytes;
  int32_t depth = matrix->depth, sums[ROWS * LANES] = {0};
  for (int32_t at = 0; at < depth; at++) {
    UNROLL(16) for (int32_t sum = 0; sum < rows * LANES; sum++) {
      sums[sum] +=
          (int16_t)weights[sum / LANES * matrix->row_bytes + at] * packed[sum % LANES * depth + at];
    }
  }
  UNROLL(16) for (int32_t sum = 0; sum < rows * LANES; sum++) {
    out[first * LANES + sum] = sums[sum] + matrix->scalings[first + sum / LANES].bias;
  }
}

WIDEST_VECTORS void inkmote_start_sums(const inkmote_matrix *matrix, const int16_t *packed,
                                       int32_t *restrict sums) {
  int32_t row = 0;
  for (; row + ROWS <= matrix->rows; row += ROWS) sum_rows(matrix, row, ROWS, packed, sums);
  for (; row < matrix->rows; row++) sum_rows(matrix, row, 1, packed, sums);
}

#endif
