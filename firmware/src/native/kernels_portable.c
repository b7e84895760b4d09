/* Lanes lie one after another. Four rows by four lanes keep sixteen sums in a scalar processor's
 * registers, and are loops that a desktop compiler turns into vector dot products. */
#include "kernels.h"

#if !INKMOTE_ARM_DSP

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_ADDRESS__)
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

#if defined(__GNUC__)
#define UNROLLED _Pragma("GCC unroll 4") for
#define KERNEL static inline __attribute__((always_inline))
#else
#define UNROLLED for
#define KERNEL static inline
#endif

enum { ROWS = 4 };

void inkmote_pack(const int8_t *restrict values, int32_t count, int32_t at, int32_t lane,
                  int32_t depth, int16_t *restrict packed) {
  packed += lane * depth + at;
  for (int32_t index = 0; index < count; index++) packed[index] = values[index];
}

/* Past the matrix's end, the last row is repeated. */
KERNEL void dot_products(const inkmote_matrix *matrix, int32_t first_row, const int16_t *packed,
                         int32_t lanes, int32_t sums[ROWS][LANES]) {
  const int8_t *rows[ROWS];
  int32_t depth = matrix->depth, totals[ROWS][LANES] = {{0}};
  UNROLLED(int32_t row = 0; row < ROWS; row++)
  rows[row] = matrix->weights + min32(first_row + row, matrix->rows - 1) * matrix->row_bytes;
  for (int32_t at = 0; at < depth; at++) UNROLLED(int32_t row = 0; row < ROWS; row++)
  UNROLLED(int32_t lane = 0; lane < lanes; lane++)
  totals[row][lane] += (int16_t)rows[row][at] * packed[lane * depth + at];
  UNROLLED(int32_t row = 0; row < ROWS; row++)
  UNROLLED(int32_t lane = 0; lane < lanes; lane++) sums[row][lane] = totals[row][lane];
}

WIDEST_VECTORS void inkmote_multiply(const inkmote_matrix *matrix, const int16_t *packed,
                                     int8_t *restrict out) {
  int32_t rows = matrix->rows;
  for (int32_t first = 0; first < rows; first += ROWS) {
    int32_t sums[ROWS][LANES];
    dot_products(matrix, first, packed, LANES, sums);
    for (int32_t row = first; row < min32(first + ROWS, rows); row++) {
      inkmote_scaling scaling = matrix->scalings[row];
      UNROLLED(int32_t lane = 0; lane < LANES; lane++)
      out[lane * rows + row] = requantize(sums[row - first][lane] + scaling.bias, scaling);
    }
  }
}

WIDEST_VECTORS void inkmote_start_sums(const inkmote_matrix *matrix, const int16_t *packed,
                                       int32_t *restrict sums) {
  for (int32_t first = 0; first < matrix->rows; first += ROWS) {
    int32_t products[ROWS][LANES];
    dot_products(matrix, first, packed, LANES, products);
    UNROLLED(int32_t row = 0; row < ROWS; row++)
    UNROLLED(int32_t lane = 0; lane < LANES; lane++) *sums++ =
        products[row][lane] + matrix->scalings[first + row].bias;
  }
}

WIDEST_VECTORS void inkmote_finish_sums(const inkmote_matrix *matrix, const int16_t *packed,
                                        const int32_t *sums, int8_t *restrict out) {
  for (int32_t first = 0; first < matrix->rows; first += ROWS) {
    int32_t products[ROWS][LANES];
    dot_products(matrix, first, packed, 1, products);
    UNROLLED(int32_t row = 0; row < ROWS; row++)
    out[first + row] =
        requantize(products[row][0] + sums[(first + row) * LANES], matrix->scalings[first + row]);
  }
}

#endif
