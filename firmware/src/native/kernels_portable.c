/* For 32-bit processors with a plain multiplier, such as RISC-V and Xtensa.
 *
 * A sum of up to 512 products fits in 24 bits, so three words can carry four lanes a, b, c and d:
 *
 *   a + 2^24 d    b + 2^16 d    c + 2^8 d    (modulo 2^32)
 *
 * Three multiplications then serve all four. In the end the first word gives a's sum and the low
 * byte of d's. Without that byte, the second gives b's and the next byte; and so does the third.
 * Inputs lie as [input][word], and sums as [row][lane]. */
#include "scalar.h"

#ifdef INKMOTE_PORTABLE

#if defined(__GNUC__) && !defined(__clang__)
/* These passes start every load at once, and then spill the sums. */
#pragma GCC optimize("no-schedule-insns", "no-tree-reassoc", "no-tree-ter", "no-tree-coalesce-vars")
#endif

enum { WORDS = 3, ROWS = 4, ROWS_BY_ONE = 8, MOST_PRODUCTS = 512 };

static void fold_lanes(const inkmote_lanes *lanes, uint32_t *restrict words) {
  for (int32_t run = 0; run < lanes->runs; run++) {
    int32_t start = run * lanes->run_step;
    const int8_t *a = lanes->starts[0] + start, *b = lanes->starts[1] + start;
    const int8_t *c = lanes->starts[2] + start, *d = lanes->starts[3] + start;
    const int8_t *end = a + lanes->run_bytes;
    UNROLL(4) for (; a != end; words += WORDS) {
      uint32_t spread = (uint32_t)*d++;
      words[0] = (uint32_t)*a++ + (spread << 24);
      words[1] = (uint32_t)*b++ + (spread << 16);
      words[2] = (uint32_t)*c++ + (spread << 8);
    }
  }
  for (int32_t at = lanes->runs * lanes->run_bytes; at % STEP; at++)
    for (int32_t word = 0; word < WORDS; word++) *words++ = 0;
}

/* The four sums that the words carry, plus the bias. */
static ALWAYS_INLINE void unfold(const uint32_t *words, int32_t bias, int32_t *sums) {
  uint32_t known = 0; /* the bytes of d's sum so far, at the top */
  UNROLL(3) for (int32_t lane = 0; lane < WORDS; lane++) {
    int32_t sum = (int32_t)((words[lane] << 8) - known) >> 8;
    known = words[lane] - (uint32_t)sum;
    sums[lane] = bias + sum;
  }
  sums[WORDS] = bias + ((int32_t)known >> 8);
}

static ALWAYS_INLINE void sum_rows(const inkmote_matrix *matrix, int32_t first, int32_t rows,
                                   const uint32_t *inputs, int32_t *sums) {
  const int8_t *weights[ROWS];
  uint32_t words[ROWS][WORDS] = {{0}};
  UNROLL(4)
  for (int32_t row = 0; row < rows; row++)
    weights[row] = matrix->weights + (first + row) * matrix->row_bytes;
  const uint32_t *end = inputs + whole_steps(matrix->depth) * WORDS;
  do {
    UNROLL(8) for (int32_t at = 0; at < STEP; at++) {
      uint32_t input[WORDS], weight[ROWS];
      UNROLL(3)
      for (int32_t word = 0; word < WORDS; word++) input[word] = inputs[at * WORDS + word];
      UNROLL(4) for (int32_t row = 0; row < rows; row++) weight[row] = (uint32_t)weights[row][at];
      UNROLL(4) for (int32_t row = 0; row < rows; row++) {
        UNROLL(3)
        for (int32_t word = 0; word < WORDS; word++) words[row][word] += weight[row] * input[word];
      }
    }
    UNROLL(4) for (int32_t row = 0; row < rows; row++) weights[row] += STEP;
  } while ((inputs += STEP * WORDS) != end);
  UNROLL(4)
  for (int32_t row = 0; row < rows; row++)
    unfold(words[row], matrix->scalings[first + row].bias, sums + (first + row) * LANES);
}

/* For a depth of at most MOST_PRODUCTS. */
static NEVER_INLINE void sum_slice(const inkmote_matrix *slice, const uint32_t *inputs,
                                   int32_t *sums) {
  int32_t row = 0;
  for (; row + ROWS <= slice->rows; row += ROWS) sum_rows(slice, row, ROWS, inputs, sums);
  for (; row < slice->rows; row++) sum_rows(slice, row, 1, inputs, sums);
}

static void sum_matrix(const inkmote_matrix *matrix, const void *inputs, int32_t *sums) {
  inkmote_matrix slice = *matrix;
  slice.depth = min32(matrix->depth, MOST_PRODUCTS);
  sum_slice(&slice, inputs, sums);
  for (int32_t done = MOST_PRODUCTS; done < matrix->depth; done += MOST_PRODUCTS)
    for (int32_t first = 0; first < matrix->rows; first += ROWS) {
      int32_t more[ROWS * LANES];
      slice = some_rows(matrix, first, min32(matrix->rows - first, ROWS));
      slice.weights += done;
      slice.depth = min32(matrix->depth - done, MOST_PRODUCTS);
      sum_slice(&slice, (const uint32_t *)inputs + done * WORDS, more);
      for (int32_t at = 0; at < slice.rows * LANES; at++)
        sums[first * LANES + at] += more[at] - slice.scalings[at / LANES].bias;
    }
}

/* h is padded to whole steps. */
static ALWAYS_INLINE void finish_rows(const inkmote_matrix *part, int32_t rows, const int8_t *h,
                                      const int32_t *started, int8_t *restrict out) {
  const int8_t *weights[ROWS_BY_ONE], *end = h + whole_steps(part->depth);
  int32_t sums[ROWS_BY_ONE];
  UNROLL(8) for (int32_t row = 0; row < rows; row++) {
    weights[row] = row ? weights[row - 1] + part->row_bytes : part->weights;
    sums[row] = started[row * LANES];
  }
  do {
    UNROLL(8) for (int32_t at = 0; at < STEP; at++) {
      int32_t input = h[at];
      UNROLL(4) for (int32_t row = 0; row < rows; row += 2) {
        int32_t even = weights[row][at], odd = weights[row + 1][at]; /* so neither is waited for */
        sums[row] += even * input;
        sums[row + 1] += odd * input;
      }
    }
    UNROLL(8) for (int32_t row = 0; row < rows; row++) weights[row] += STEP;
  } while ((h += STEP) != end);
  UNROLL(8)
  for (int32_t row = 0; row < rows; row++) out[row] = requantize(sums[row], part->scalings[row]);
}

static void finish_sums(const inkmote_matrix *matrix, const int8_t *h, const int32_t *sums,
                        int32_t lane, int8_t *out, void *scratch) {
  h = padded_to(STEP, h, matrix->depth, scratch);
  for (int32_t row = 0; row < matrix->rows; row += ROWS_BY_ONE) {
    inkmote_matrix part = some_rows(matrix, row, min32(matrix->rows - row, ROWS_BY_ONE));
    if (part.rows == ROWS_BY_ONE)
      finish_rows(&part, ROWS_BY_ONE, h, sums + row * LANES + lane, out + row);
    else
      finish_rows(&part, ROWS_BY_ONE / 2, h, sums + row * LANES + lane, out + row);
  }
}

static void start_sums(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int32_t *sums,
                       void *scratch) {
  fold_lanes(lanes, scratch);
  sum_matrix(matrix, scratch, sums);
}

static void multiply(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int8_t *out,
                     void *scratch) {
  fold_lanes(lanes, scratch);
  inkmote_multiply_in_parts(sum_matrix, matrix, scratch, out);
}

const inkmote_kernels inkmote_portable_kernels = {multiply, start_sums, finish_sums,
                                                  inkmote_update_state, NULL};

#endif
