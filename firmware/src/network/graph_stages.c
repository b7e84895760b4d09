#include <string.h>

#include "engine.h"
#include "layers.h"

size_t inkmote_graph_memory_bytes(const inkmote_model *model) {
  return INKMOTE_TFLM_OBJECT_BYTES + model->tflm_arena;
}

int32_t inkmote_graph_tile_frames(const inkmote_model *model) { return model->tile_frames; }

bool inkmote_graph_convolve(const inkmote_reader *reader, const int8_t *tile, bool continues,
                            int8_t *frames) {
  (void)continues;
  return reader->engine->invoke(reader->model, reader->engine_memory, 0, tile, frames, NULL);
}

bool inkmote_graph_recur(const inkmote_reader *reader, const inkmote_block *block) {
  const inkmote_layer *layer = step_layer(reader->model, block->step);
  int32_t units = lstm_units(layer);
  for (int32_t frame = 0; frame < block->count; frame++) {
    int8_t *input = block->inputs + frame * layer->channels, *h = block->outputs + frame * units;
    memcpy(input + lstm_inputs(layer), h, (size_t)units);
    if (!reader->engine->invoke(reader->model, reader->engine_memory, 1 + block->step, input,
                                h + units, block->cell))
      return false;
  }
  return true;
}

bool inkmote_graph_classify(const inkmote_reader *reader, const int8_t *frames, int32_t count,
                            int8_t *logits) {
  int32_t steps = step_count(reader->model);
  const inkmote_layer *head = step_layer(reader->model, steps);
  for (; count--; frames += head->channels, logits += head->outputs)
    if (!reader->engine->invoke(reader->model, reader->engine_memory, 1 + steps, frames, logits,
                                NULL))
      return false;
  return true;
}

/* The driver's room for outputs is a whole number of tiles. */
bool inkmote_graph_filter(const inkmote_reader *reader, int32_t index, const int8_t *input,
                          int32_t count, int8_t *out) {
  const inkmote_model *finder = reader->finder;
  const inkmote_layer *layer = conv_layer(finder, index);
  for (int32_t at = 0; at < count; at += finder->tile_frames)
    if (!reader->engine->invoke(finder, reader->engine_memory, index,
                                input + at * layer->stride_columns * layer->rows * layer->channels,
                                out + at * layer->outputs, NULL))
      return false;
  return true;
}
