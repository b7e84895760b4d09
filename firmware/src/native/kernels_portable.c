/* A few rows by four lanes, so that their sums stay in registers and each load is used again. */
#include "kernels.h"

#if !INKMOTE_ARM_DSP

#define PRAGMA(words) _Pragma(#words)
#ifdef __GNUC__
#define UNROLL(times) PRAGMA(GCC unroll times)
#define KERNEL static inline __attribute__((always_inline))
#else
#define UNROLL(times)
#define KERNEL static inline
#endif

#if UINTPTR_MAX > UINT32_MAX
/* A desktop compiler turns loops over whole lanes into vector dot products. */
#define PLACE(lane, at, depth) ((lane) * (depth) + (at))
enum { RUN = 1 };
#else
/* A microcontroller wants one pointer for all lanes, and few turns of the loop. */
#define PLACE(lane, at, depth) ((void)(depth), (at) * LANES + (lane))
enum { RUN = 8 };
#if defined(__GNUC__) && !defined(__clang__)
/* These passes start every load at once, and then spill the sums. */
#pragma GCC optimize("no-schedule-insns", "no-tree-reassoc", "no-tree-ter")
#endif
#endif

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_ADDRESS__)
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

enum { ROWS = 4 };

void inkmote_pack(const int8_t *restrict values, int32_t count, int32_t at, int32_t lane,
                  int32_t depth, int16_t *restrict packed) {
  packed += PLACE(lane, at, depth);
  for (int32_t index = 0; index < count; index++) packed[PLACE(0, index, depth)] = values[index];
}

/* Past the matrix's end, the last row is repeated. */
KERNEL void dot_products(const inkmote_matrix *matrix, int32_t first_row, const int16_t *packed,
                         int32_t lanes, int32_t sums[ROWS][LANES]) {
  const int8_t *rows[ROWS];
  int32_t depth = matrix->depth;
  UNROLL(4) for (int32_t row = 0; row < ROWS; row++) {
    rows[row] = matrix->weights + min32(first_row + row, matrix->rows - 1) * matrix->row_bytes;
    UNROLL(4) for (int32_t lane = 0; lane < lanes; lane++) sums[row][lane] = 0;
  }
  for (int32_t start = 0; start < depth; start += RUN) {
    UNROLL(8) for (int32_t at = 0; at < RUN; at++) {
      UNROLL(4) for (int32_t row = 0; row < ROWS; row++) {
        UNROLL(4) for (int32_t lane = 0; lane < lanes; lane++) {
          sums[row][lane] +=
              (int16_t)rows[row][start + at] * packed[PLACE(lane, start + at, depth)];
        }
      }
    }
  }
}

WIDEST_VECTORS void inkmote_multiply(const inkmote_matrix *matrix, const int16_t *packed,
                                     int8_t *restrict out) {
  int32_t rows = matrix->rows;
  for (int32_t first = 0; first < rows; first += ROWS) {
    int32_t sums[ROWS][LANES];
    dot_products(matrix, first, packed, LANES, sums);
    UNROLL(4) for (int32_t row = 0; row < ROWS; row++) {
      if (first + row == rows) break;
      inkmote_scaling scaling = matrix->scalings[first + row];
      UNROLL(4) for (int32_t lane = 0; lane < LANES; lane++) {
        out[lane * rows + first + row] = requantize(sums[row][lane] + scaling.bias, scaling);
      }
    }
  }
}

WIDEST_VECTORS void inkmote_start_sums(const inkmote_matrix *matrix, const int16_t *packed,
                                       int32_t *restrict sums) {
  for (int32_t first = 0; first < matrix->rows; first += ROWS) {
    int32_t products[ROWS][LANES];
    dot_products(matrix, first, packed, LANES, products);
    UNROLL(4) for (int32_t row = 0; row < ROWS; row++) {
      UNROLL(4) for (int32_t lane = 0; lane < LANES; lane++) {
        *sums++ = products[row][lane] + matrix->scalings[first + row].bias;
      }
    }
  }
}

WIDEST_VECTORS void inkmote_finish_sums(const inkmote_matrix *matrix, const int16_t *packed,
                                        const int32_t *sums, int8_t *restrict out) {
  for (int32_t first = 0; first < matrix->rows; first += ROWS) {
    int32_t products[ROWS][LANES];
    dot_products(matrix, first, packed, 1, products);
    UNROLL(4) for (int32_t row = 0; row < ROWS; row++) {
      out[first + row] =
          requantize(products[row][0] + sums[(first + row) * LANES], matrix->scalings[first + row]);
    }
  }
}

#endif
