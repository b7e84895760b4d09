/* The LSTM step graph. A block's input products are made together; only h's must wait its turn. */
#include "stages.h"

static size_t sums_bytes(const inkmote_layer *layer) {
  return (size_t)layer->outputs * LANES * sizeof(int32_t);
}

size_t inkmote_recur_bytes(const inkmote_layer *layer) {
  return sums_bytes(layer) + align16((size_t)layer->outputs) +
         scratch_bytes(max32(lstm_inputs(layer), lstm_units(layer)));
}

bool inkmote_native_recur(const inkmote_reader *reader, const inkmote_block *block) {
  const inkmote_model *model = reader->model;
  const inkmote_layer *layer = step_layer(model, block->step);
  int32_t inputs = lstm_inputs(layer), units = lstm_units(layer), *sums = reader->engine_memory;
  int8_t *gates = (int8_t *)sums + sums_bytes(layer), *h = block->outputs;
  void *scratch = gates + align16((size_t)layer->outputs);
  const inkmote_kernels *kernels = inkmote_kernels_for(layer->outputs);
  inkmote_matrix of_input = matrix_of(model, layer, 0, inputs),
                 of_h = matrix_of(model, layer, inputs, units);
  inkmote_lanes lanes = whole_lanes(block->inputs, layer->channels, block->count, inputs);
  kernels->start_sums(&of_input, &lanes, sums, scratch);
  for (int32_t frame = 0; frame < block->count; frame++, h += units) {
    kernels->finish_sums(&of_h, h, sums, frame, gates, scratch);
    kernels->update_state(model_at(model, model->tables), gates, units, block->cell, h + units);
  }
  return true;
}
