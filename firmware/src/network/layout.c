#include "layout.h"

enum { ALIGNMENT_SLACK = 15, LEAST_FRAMES = 32 /* the self-test's line, at least */ };
enum { MOST_TEXT_A_FRAME = sizeof(inkmote_char) + 4 /* of UTF-8 */ };

int32_t inkmote_frame_count(int32_t columns, int32_t stride) {
  return columns ? divide_up(columns, stride) + 2 * INKMOTE_MARGIN_FRAMES : 0;
}

inkmote_tile_layout inkmote_lay_out_tile(const inkmote_model *model, const inkmote_engine *engine) {
  inkmote_tile_layout tile = {.frames = engine->tile_frames(model)};
  tile.reach = model->channels == 2 ? inkmote_ink_map_reach(model->input.height) : 0;
  tile.columns = tile.frames * model->stride + model->halo + 2 * tile.reach;
  tile.two_channels = align16((size_t)(tile.columns * model->input.height));
  tile.features = tile.two_channels * (tile.reach ? 3 : 1);
  tile.bytes = tile.features + align16((size_t)(tile.frames * lstm_inputs(step_layer(model, 0))));
  return tile;
}

inkmote_block_layout inkmote_lay_out_block(const inkmote_model *model) {
  int32_t units = 0, channels = 0, record = INKMOTE_DECODE_BYTES;
  for (int32_t step = 0; step <= step_count(model); step++) {
    const inkmote_layer *layer = step_layer(model, step);
    channels = max32(channels, layer->channels);
    if (step == step_count(model)) break;
    units = max32(units, lstm_units(layer));
    record = max32(record, lstm_inputs(layer));
  }
  inkmote_block_layout block = {.inputs = align16((size_t)units * sizeof(int16_t))};
  block.outputs = block.inputs + align16((size_t)(INKMOTE_BLOCK * channels));
  block.logits = block.outputs + align16((size_t)((INKMOTE_BLOCK + 1) * units));
  block.bytes = block.logits + align16((size_t)(INKMOTE_BLOCK * model->classes));
  block.record_bytes = (size_t)divide_up(record, 4) * 4;
  block.forward_bytes = (size_t)units;
  return block;
}

static size_t work_bytes(const inkmote_model *model, const inkmote_engine *engine) {
  return max_size(inkmote_lay_out_tile(model, engine).bytes, inkmote_lay_out_block(model).bytes);
}

size_t inkmote_bytes_a_frame(const inkmote_model *model) {
  inkmote_block_layout block = inkmote_lay_out_block(model);
  return block.record_bytes + block.forward_bytes;
}

size_t inkmote_aside_bytes(const inkmote_model *model, const inkmote_engine *engine) {
  return inkmote_lay_out_tile(model, engine).bytes +
         INKMOTE_OVERLAP_FRAMES * inkmote_lay_out_block(model).record_bytes;
}

/* From the start of work. A line of one window takes `a_frame` bytes for each frame. */
static size_t line_bytes(const inkmote_model *model, const inkmote_engine *engine, int32_t columns,
                         size_t a_frame) {
  size_t frames = (size_t)inkmote_frame_count(columns, model->stride);
  size_t whole = inkmote_bytes_a_frame(model);
  size_t bytes = frames <= INKMOTE_WINDOW_FRAMES
                     ? max_size(frames * a_frame, LEAST_FRAMES * whole)
                     : INKMOTE_WINDOW_FRAMES * whole + inkmote_aside_bytes(model, engine) +
                           frames * MOST_TEXT_A_FRAME;
  return max_size(work_bytes(model, engine) + bytes, INKMOTE_PLAN_SCRATCH);
}

static size_t memory_bytes(const inkmote_model *model, const inkmote_engine *engine,
                           int32_t columns) {
  return ALIGNMENT_SLACK + INKMOTE_ALLOWED_BYTES + align16(engine->memory_bytes(model)) +
         line_bytes(model, engine, columns, inkmote_bytes_a_frame(model));
}

size_t inkmote_memory_bytes(const void *model_image, size_t model_bytes,
                            const inkmote_engine *engine, int32_t columns) {
  if (inkmote_check_model(model_image, model_bytes) != INKMOTE_OK) return 0;
  return memory_bytes(model_image, engine, clamp32(columns, 0, INKMOTE_MAX_COLUMNS));
}

static size_t bytes_from_work(const inkmote_reader *reader) {
  return (size_t)(reader->frames - reader->work) + reader->frame_bytes;
}

int32_t inkmote_max_columns(const inkmote_reader *reader) {
  if (!reader->model) return 0;
  size_t a_frame = inkmote_bytes_a_frame(reader->model);
  int32_t columns = 0;
  for (int32_t step = INKMOTE_MAX_COLUMNS; step; step /= 2)
    if (line_bytes(reader->model, reader->engine, columns + step, a_frame) <=
        bytes_from_work(reader))
      columns += step;
  return min32(columns, INKMOTE_MAX_COLUMNS);
}

void *inkmote_end_of_feeding(const inkmote_reader *reader, int32_t columns) {
  if (columns > inkmote_max_columns(reader)) return reader->work + bytes_from_work(reader);
  return reader->work + line_bytes(reader->model, reader->engine, columns,
                                   inkmote_lay_out_block(reader->model).record_bytes);
}

void *inkmote_end_of_line(const inkmote_reader *reader, int32_t columns) {
  if (columns > inkmote_max_columns(reader)) return reader->work + bytes_from_work(reader);
  return reader->work +
         line_bytes(reader->model, reader->engine, columns, inkmote_bytes_a_frame(reader->model));
}

inkmote_status inkmote_init(inkmote_reader *reader, const void *model_image, size_t model_bytes,
                            const inkmote_engine *engine, void *memory, size_t bytes) {
  *reader = (inkmote_reader){0};
  inkmote_status status = inkmote_check_model(model_image, model_bytes);
  if (status != INKMOTE_OK) return status;
  const inkmote_model *model = model_image;
  if (!memory || bytes < memory_bytes(model, engine, 0)) return INKMOTE_NO_MEMORY;
  inkmote_reader ready = {.model = model, .engine = engine};
  ready.allowed = (uint8_t *)memory + (-(uintptr_t)memory & 15);
  ready.engine_memory = ready.allowed + INKMOTE_ALLOWED_BYTES;
  ready.work = (int8_t *)ready.engine_memory + align16(engine->memory_bytes(model));
  ready.frames = ready.work + work_bytes(model, engine);
  ready.frame_bytes = bytes - ALIGNMENT_SLACK - (size_t)((uint8_t *)ready.frames - ready.allowed);
  if (engine->start && !engine->start(&ready)) return INKMOTE_ENGINE_FAILED;
  *reader = ready;
  return inkmote_allow(reader, NULL);
}
