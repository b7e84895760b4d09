/* For any 64-bit processor. Each lane lies whole in 16 bits, so that compilers turn these loops
 * into whatever vector products they may assume, such as SSE2's. */
#include "scalar.h"

#ifdef INKMOTE_DESKTOP

static void widen(const inkmote_lanes *lanes, int32_t count, int16_t *restrict wide) {
  for (int32_t lane = 0; lane < count; lane++)
    for (int32_t run = 0; run < lanes->runs; run++)
      for (int32_t at = 0; at < lanes->run_bytes; at++)
        *wide++ = lanes->starts[lane][run * lanes->run_step + at];
}

static void sum_matrix(const inkmote_matrix *matrix, const void *inputs, int32_t *restrict out) {
  const int16_t *wide = inputs;
  for (int32_t row = 0, depth = matrix->depth; row < matrix->rows; row++) {
    const int8_t *weights = matrix->weights + row * matrix->row_bytes;
    int32_t sums[LANES] = {0};
    for (int32_t at = 0; at < depth; at++) {
      UNROLL(4) for (int32_t lane = 0; lane < LANES; lane++) {
        sums[lane] += (int16_t)weights[at] * wide[lane * depth + at];
      }
    }
    for (int32_t lane = 0; lane < LANES; lane++) *out++ = sums[lane] + matrix->scalings[row].bias;
  }
}

static void multiply(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int8_t *out,
                     void *scratch) {
  widen(lanes, LANES, scratch);
  inkmote_multiply_in_parts(sum_matrix, matrix, scratch, out);
}

static void start_sums(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int32_t *sums,
                       void *scratch) {
  widen(lanes, LANES, scratch);
  sum_matrix(matrix, scratch, sums);
}

static void finish_sums(const inkmote_matrix *matrix, const int8_t *h, const int32_t *started,
                        int32_t lane, int8_t *restrict out, void *scratch) {
  const int16_t *wide = scratch;
  widen(&(inkmote_lanes){{h}, 1, matrix->depth, 0}, 1, scratch);
  for (int32_t first = 0; first < matrix->rows; first += 4) {
    const int8_t *weights = matrix->weights + first * matrix->row_bytes;
    int32_t sums[4] = {0};
    for (int32_t at = 0; at < matrix->depth; at++) {
      UNROLL(4) for (int32_t row = 0; row < 4; row++) {
        sums[row] += (int16_t)weights[row * matrix->row_bytes + at] * wide[at];
      }
    }
    for (int32_t row = first; row < first + 4; row++)
      out[row] = requantize(started[row * LANES + lane] + sums[row - first], matrix->scalings[row]);
  }
}

const inkmote_kernels inkmote_desktop_kernels = {multiply, start_sums, finish_sums,
                                                 inkmote_update_state, NULL};

#endif
