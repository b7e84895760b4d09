#include "stages.h"

typedef char a_block_fills_the_lanes[INKMOTE_BLOCK == LANES ? 1 : -1];

static size_t memory_bytes(const inkmote_model *model) {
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

const inkmote_engine inkmote_native = {
    .name = "native " INKMOTE_KERNELS,
    .memory_bytes = memory_bytes,
    .tile_frames = tile_frames,
    .convolve = inkmote_native_convolve,
    .recur = inkmote_native_recur,
    .classify = classify,
};
