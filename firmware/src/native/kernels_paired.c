/* For 32-bit processors with a plain multiplier, such as RISC-V, Xtensa and Cortex-M0+.
 *
 * A word holds two lanes as low + 65536 * high, so one multiplication serves both. Weights lie
 * within +-127, so two such products add up within 16 bits a lane, and only then must the lanes be
 * parted. The high one is summed on its own; the low one is what remains of the words' sum. Inputs
 * lie as [input][pair], and sums as [row][lane]. */
#include "paired_thumb1.h"
#include "scalar.h"

#ifdef INKMOTE_PAIRED

#include <string.h>

#if defined(__GNUC__) && !defined(__clang__)
/* These passes start every load at once, and then spill the sums. */
#pragma GCC optimize("no-schedule-insns", "no-tree-reassoc", "no-tree-ter")
#endif

enum { PAIRS = LANES / 2, ROWS = 3, ROWS_BY_ONE = 8, STEP = 8, HALF = 0x8000 };

static ALWAYS_INLINE int32_t whole_steps(int32_t depth) { return (depth + STEP - 1) & -STEP; }

static ALWAYS_INLINE uint32_t paired(int32_t low, int32_t high) {
  return (uint32_t)low + ((uint32_t)high << 16);
}

static void pair_lanes(const inkmote_lanes *lanes, uint32_t *words) {
  int32_t bytes = lanes->run_bytes;
  for (int32_t pair = 0; pair < PAIRS; pair++) {
    uint32_t *to = words + pair;
    for (int32_t run = 0; run < lanes->runs; run++) {
      const int8_t *low = lanes->starts[2 * pair] + run * lanes->run_step, *end = low + bytes;
      const int8_t *high = lanes->starts[2 * pair + 1] + run * lanes->run_step;
      for (const int8_t *fours = low + (bytes & -4); low != fours;
           low += 4, high += 4, to += 4 * PAIRS) {
        UNROLL(4) for (int32_t at = 0; at < 4; at++) to[at * PAIRS] = paired(low[at], high[at]);
      }
      for (; low != end; to += PAIRS) *to = paired(*low++, *high++);
    }
    for (int32_t at = lanes->runs * bytes; at % STEP; at++, to += PAIRS) *to = 0;
  }
}

static ALWAYS_INLINE void sum_rows(const inkmote_matrix *matrix, int32_t first, int32_t rows,
                                   const uint32_t *inputs, int32_t *restrict out) {
  const int8_t *weights[ROWS];
  uint32_t words[ROWS][PAIRS], halves = (uint32_t)whole_steps(matrix->depth) / 2 * HALF;
  int32_t highs[ROWS][PAIRS];
  UNROLL(3) for (int32_t row = 0; row < rows; row++) {
    int32_t bias = matrix->scalings[first + row].bias;
    weights[row] = matrix->weights + (first + row) * matrix->row_bytes;
    words[row][0] = words[row][1] = paired(bias, bias) - halves;
    highs[row][0] = highs[row][1] = bias;
  }
  const uint32_t *end = inputs + whole_steps(matrix->depth) * PAIRS;
  do {
    UNROLL(4) for (int32_t at = 0; at < STEP; at += 2) {
      UNROLL(3) for (int32_t row = 0; row < rows; row++) {
        UNROLL(2) for (int32_t pair = 0; pair < PAIRS; pair++) {
          /* HALF keeps a negative low lane from borrowing from the high one. */
          uint32_t both = HALF + (uint32_t)weights[row][at] * inputs[at * PAIRS + pair] +
                          (uint32_t)weights[row][at + 1] * inputs[(at + 1) * PAIRS + pair];
          words[row][pair] += both;
          highs[row][pair] += (int32_t)both >> 16;
        }
      }
    }
    UNROLL(3) for (int32_t row = 0; row < rows; row++) weights[row] += STEP;
  } while ((inputs += STEP * PAIRS) != end);
  UNROLL(3) for (int32_t row = 0; row < rows; row++) {
    UNROLL(2) for (int32_t pair = 0; pair < PAIRS; pair++) {
      *out++ = (int32_t)(words[row][pair] - ((uint32_t)highs[row][pair] << 16));
      *out++ = highs[row][pair];
    }
  }
}

static NEVER_INLINE void sum_matrix(const inkmote_matrix *matrix, const uint32_t *inputs,
                                    int32_t *sums) {
  int32_t row = 0;
#ifdef INKMOTE_THUMB1
  if (rows_are_aligned(matrix)) {
    inkmote_thumb1_rows(matrix, inputs, sums);
    return;
  }
#else
  for (; row + ROWS <= matrix->rows; row += ROWS)
    sum_rows(matrix, row, ROWS, inputs, sums + row * LANES);
#endif
  for (; row < matrix->rows; row++) sum_rows(matrix, row, 1, inputs, sums + row * LANES);
}

static void start_sums(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int32_t *sums,
                       void *scratch) {
  pair_lanes(lanes, scratch);
  sum_matrix(matrix, scratch, sums);
}

static void multiply(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int8_t *restrict out,
                     void *scratch) {
  enum { ROWS_AT_A_TIME = 24 };
  inkmote_matrix part = *matrix;
  pair_lanes(lanes, scratch);
  for (int32_t rows = matrix->rows, left = rows; left > 0; left -= part.rows) {
    int32_t sums[ROWS_AT_A_TIME * LANES];
    part.rows = min32(left, ROWS_AT_A_TIME);
    sum_matrix(&part, scratch, sums);
    for (int32_t row = 0; row < part.rows; row++, out++) {
      inkmote_scaling scaling = part.scalings[row];
      UNROLL(4) for (int32_t lane = 0; lane < LANES; lane++) {
        out[lane * rows] = requantize(sums[row * LANES + lane], scaling);
      }
    }
    part.weights += part.rows * part.row_bytes;
    part.scalings += part.rows;
  }
}

/* h is padded to whole steps. */
static ALWAYS_INLINE void finish_rows(const inkmote_matrix *matrix, int32_t first, int32_t rows,
                                      const int8_t *h, const int32_t *started,
                                      int8_t *restrict out) {
  const int8_t *weights[ROWS_BY_ONE];
  int32_t sums[ROWS_BY_ONE];
  UNROLL(8) for (int32_t row = 0; row < rows; row++) {
    weights[row] = matrix->weights + (first + row) * matrix->row_bytes;
    sums[row] = started[(first + row) * LANES];
  }
#ifdef INKMOTE_THUMB1
  inkmote_thumb1_four_rows(weights, h, whole_steps(matrix->depth), sums);
#else
  const int8_t *end = h + whole_steps(matrix->depth);
  do {
    UNROLL(8) for (int32_t at = 0; at < STEP; at++) {
      UNROLL(8) for (int32_t row = 0; row < rows; row++) sums[row] += weights[row][at] * h[at];
    }
    UNROLL(8) for (int32_t row = 0; row < rows; row++) weights[row] += STEP;
  } while ((h += STEP) != end);
#endif
  UNROLL(8) for (int32_t row = 0; row < rows; row++) {
    out[first + row] = requantize(sums[row], matrix->scalings[first + row]);
  }
}

static void finish_sums(const inkmote_matrix *matrix, const int8_t *h, const int32_t *sums,
                        int32_t lane, int8_t *out, void *scratch) {
  if (matrix->depth % STEP) {
    memset(scratch, 0, (size_t)whole_steps(matrix->depth));
    h = memcpy(scratch, h, (size_t)matrix->depth);
  }
  int32_t row = 0;
#ifndef INKMOTE_THUMB1
  for (; row + ROWS_BY_ONE <= matrix->rows; row += ROWS_BY_ONE)
    finish_rows(matrix, row, ROWS_BY_ONE, h, sums + lane, out);
#endif
  for (; row < matrix->rows; row += 4) finish_rows(matrix, row, 4, h, sums + lane, out);
}

const inkmote_kernels inkmote_paired_kernels = {multiply, start_sums, finish_sums,
                                                inkmote_update_state};

#endif
