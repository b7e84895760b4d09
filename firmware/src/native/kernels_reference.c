/* TFLM's arithmetic, written to be read. Tests hold every other kernel to it, and a build with
 * INKMOTE_REFERENCE runs on it. */
#include "kernels.h"

/* value / 2^bits to the nearest, with halves going up. */
static int32_t round_up(int64_t value, int32_t bits) {
  return (int32_t)((value + ((int64_t)1 << (bits - 1))) >> bits);
}

/* The same, with halves going away from zero. */
static int32_t round_away(int32_t value, int32_t bits) {
  return value < 0 ? -round_up(-(int64_t)value, bits) : round_up(value, bits);
}

/* value * multiplier / 2^(31 + shift), which TFLM rounds twice. */
static int32_t rescale(int32_t value, int32_t multiplier, int32_t shift) {
  return round_away(round_up((int64_t)value * multiplier, 31), shift);
}

static int8_t requantize(int32_t sum, const inkmote_scaling *scaling) {
  int32_t zero_point = scaling->offset >> scaling->shift;
  int32_t value = rescale(sum, scaling->multiplier, scaling->shift) + zero_point;
  return (int8_t)clamp32(value, INT8_MIN, INT8_MAX);
}

static int32_t dot(const int8_t *weights, const int8_t *inputs, int32_t count) {
  int32_t sum = 0;
  for (int32_t at = 0; at < count; at++) sum += weights[at] * inputs[at];
  return sum;
}

static int32_t biased_product(const inkmote_matrix *matrix, int32_t row, const inkmote_lanes *lanes,
                              int32_t lane) {
  const int8_t *weights = matrix->weights + row * matrix->row_bytes;
  int32_t sum = matrix->scalings[row].bias;
  for (int32_t run = 0; run < lanes->runs; run++)
    sum += dot(weights + run * lanes->run_bytes, lanes->starts[lane] + run * lanes->run_step,
               lanes->run_bytes);
  return sum;
}

static void multiply(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int8_t *out,
                     void *scratch) {
  (void)scratch;
  for (int32_t lane = 0; lane < LANES; lane++)
    for (int32_t row = 0; row < matrix->rows; row++)
      *out++ = requantize(biased_product(matrix, row, lanes, lane), &matrix->scalings[row]);
}

static void start_sums(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int32_t *sums,
                       void *scratch) {
  (void)scratch;
  for (int32_t lane = 0; lane < LANES; lane++)
    for (int32_t row = 0; row < matrix->rows; row++)
      *sums++ = biased_product(matrix, row, lanes, lane);
}

static void finish_sums(const inkmote_matrix *matrix, const int8_t *h, const int32_t *sums,
                        int32_t lane, int8_t *out, void *scratch) {
  (void)scratch;
  for (int32_t row = 0; row < matrix->rows; row++) {
    int32_t product = dot(matrix->weights + row * matrix->row_bytes, h, matrix->depth);
    out[row] = requantize(sums[lane * matrix->rows + row] + product, &matrix->scalings[row]);
  }
}

/* An int16 MUL whose scale is 2^-bits. */
static int32_t product(int32_t a, int32_t b, int32_t bits) {
  return rescale(a * b, 1 << 30, bits - 1);
}

/* An int16 TANH from Q11 to Q15: 2 sigmoid(2x) - 1, interpolated between the table's knots. */
static int32_t cell_tanh(const uint16_t *knots, int32_t cell) {
  if (cell < 0) return -cell_tanh(knots, -cell);
  int32_t index = 6 * cell / 256, part = 6 * cell % 256;
  int32_t sigmoid =
      index < 255 ? knots[index] * (256 - part) + knots[index + 1] * part : UINT16_MAX * 256;
  return round_up(sigmoid, 8) - 32768;
}

static void update_state(const inkmote_tables *tables, const int8_t *gates, int32_t units,
                         int16_t *cell, int8_t *h) {
  for (int32_t unit = 0; unit < units; unit++) {
    int32_t input = tables->gate_sigmoid[gates[unit] + 128];
    int32_t forget = tables->gate_sigmoid[gates[units + unit] + 128];
    int32_t candidate = tables->gate_tanh[gates[2 * units + unit] + 128];
    int32_t output = tables->gate_sigmoid[gates[3 * units + unit] + 128];
    int32_t state = product(forget, cell[unit], 15) + product(input, candidate, 19);
    cell[unit] = (int16_t)clamp32(state, INT16_MIN, INT16_MAX);
    int32_t shown = product(output, cell_tanh(tables->sigmoid, cell[unit]), 23);
    h[unit] = (int8_t)clamp32(shown, INT8_MIN, INT8_MAX);
  }
}

const inkmote_kernels inkmote_reference_kernels = {multiply, start_sums, finish_sums, update_state,
                                                   NULL};
