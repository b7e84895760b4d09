#include "stages.h"

typedef char a_block_fills_the_lanes[INKMOTE_BLOCK == LANES ? 1 : -1];

static size_t finder_bytes(const inkmote_model *finder) {
  size_t bytes = 0;
  for (int32_t index = 0; index < finder->conv_layers; index++)
    bytes = max_size(bytes, inkmote_multiply_bytes(conv_layer(finder, index)));
  return bytes;
}

static size_t memory_bytes(const inkmote_model *model) {
  if (!model->lstm_layers) return finder_bytes(model);
  size_t bytes = max_size(inkmote_convolve_bytes(model),
                          inkmote_multiply_bytes(step_layer(model, step_count(model))));
  for (int32_t step = 0; step < step_count(model); step++)
    bytes = max_size(bytes, inkmote_recur_bytes(step_layer(model, step)));
  return bytes;
}

static int32_t tile_frames(const inkmote_model *model) {
  (void)model;
  return LANES;
}

static bool classify(const inkmote_reader *reader, const int8_t *frames, int32_t count,
                     int8_t *logits) {
  const inkmote_layer *head = step_layer(reader->model, step_count(reader->model));
  inkmote_multiply_patches(reader->model, head, frames, head->channels, count, logits,
                           reader->engine_memory);
  return true;
}

static bool filter(const inkmote_reader *reader, int32_t index, const int8_t *input, int32_t count,
                   int8_t *out) {
  const inkmote_layer *layer = conv_layer(reader->finder, index);
  int32_t step = layer->stride_columns * layer->rows * layer->channels;
  inkmote_multiply_patches(reader->finder, layer, input, step, count, out, reader->engine_memory);
  return true;
}

const inkmote_engine inkmote_native = {
    .name = "native " INKMOTE_KERNELS,
    .memory_bytes = memory_bytes,
    .tile_frames = tile_frames,
    .convolve = inkmote_native_convolve,
    .recur = inkmote_native_recur,
    .classify = classify,
    .filter = filter,
};
