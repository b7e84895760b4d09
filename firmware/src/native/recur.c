/* The LSTM step graph. A block's input products are made together; only h's must wait its turn.
 * The gates are int8, so their activations are lookups. */
#include "stages.h"

static size_t sums_bytes(const inkmote_layer *layer) {
  return (size_t)layer->outputs * LANES * sizeof(int32_t);
}

size_t inkmote_recur_bytes(const inkmote_layer *layer) {
  return sums_bytes(layer) + align16((size_t)layer->outputs) +
         packed_bytes(max32(lstm_inputs(layer), lstm_units(layer)));
}

/* TFLM's int16 MUL by a scale of 2^-bits, which rounds twice. */
static inline int32_t multiply(int32_t a, int32_t b, int32_t bits) {
  int32_t half = (a * b + 1) >> 1;
  return (half + (half >> 31) + (1 << (bits - 2))) >> (bits - 1);
}

/* TFLM's int16 TANH from Q11 to Q15: 2 sigmoid(2x) - 1, interpolated. */
static inline int32_t cell_tanh(const uint16_t *sigmoid, int32_t cell) {
  int32_t position = 6 * (cell < 0 ? -cell : cell), index = position >> 8, value = 0xFFFF << 8;
  if (index < 255)
    value = (sigmoid[index] << 8) + (position & 255) * (sigmoid[index + 1] - sigmoid[index]);
  value = (value - (1 << 23) + 128) >> 8;
  return cell < 0 ? -value : value;
}

static void update_state(const inkmote_tables *tables, const int8_t *gates, int32_t units,
                         int16_t *cell, int8_t *h) {
  const int16_t *sigmoid = tables->gate_sigmoid + 128, *tanh = tables->gate_tanh + 128;
  for (const int8_t *end = gates + units; gates < end; gates++) {
    int32_t kept = multiply(sigmoid[gates[units]], *cell, 15);
    int32_t added = multiply(sigmoid[gates[0]], tanh[gates[2 * units]], 19);
    int32_t state = clamp32(kept + added, INT16_MIN, INT16_MAX);
    *cell++ = (int16_t)state;
    *h++ = (int8_t)saturate8(
        multiply(sigmoid[gates[3 * units]], cell_tanh(tables->sigmoid, state), 23));
  }
}

bool inkmote_native_recur(const inkmote_reader *reader, const inkmote_block *block) {
  const inkmote_model *model = reader->model;
  const inkmote_layer *layer = step_layer(model, block->step);
  int32_t inputs = lstm_inputs(layer), units = lstm_units(layer), *sums = reader->engine_memory;
  int8_t *gates = (int8_t *)sums + sums_bytes(layer), *h = block->outputs;
  int16_t *packed = (int16_t *)(void *)(gates + align16((size_t)layer->outputs));
  inkmote_matrix of_input = matrix_of(model, layer, 0, inputs),
                 of_h = matrix_of(model, layer, inputs, units);
  pack_vectors(block->inputs, layer->channels, inputs, packed);
  inkmote_start_sums(&of_input, packed, sums);
  clear_padding(packed, units);
  for (int32_t frame = 0; frame < block->count; frame++, h += units) {
    inkmote_pack_alone(h, units, packed);
    inkmote_finish_sums(&of_h, packed, sums + frame, gates);
    update_state(model_at(model, model->tables), gates, units, block->cell, h + units);
  }
  return true;
}
