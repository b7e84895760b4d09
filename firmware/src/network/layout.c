#include "layout.h"

enum { LEAST_FRAMES = 32 };     /* the self-test's line, at least */
enum { LEAST_TO_FIND = 12800 }; /* INKMOTE_PAGE_BYTES counts on it */
enum { TAG_BYTES = 16, OVERHEAD = TAG_BYTES + 15 + 7 /* to align the start and the end */ };
enum { MOST_TEXT_A_FRAME = sizeof(inkmote_char) + 4 /* of UTF-8 */ };

/* Readers that share a memory see by this whether its engine is still theirs. */
typedef struct {
  const inkmote_model *network;
  const inkmote_reader *reader;
} loaded_network;

int32_t inkmote_lead_columns(int32_t stride, int32_t halo) {
  return halo / 2 + INKMOTE_MARGIN_FRAMES * stride;
}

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

/* From the start of work. */
static size_t line_bytes(const inkmote_reader *reader, int32_t columns) {
  const inkmote_model *model = reader->model;
  size_t frames = (size_t)inkmote_frame_count(columns, model->stride);
  size_t a_frame = inkmote_bytes_a_frame(model);
  size_t bytes = frames <= INKMOTE_WINDOW_FRAMES
                     ? max_size(frames, LEAST_FRAMES) * a_frame
                     : INKMOTE_WINDOW_FRAMES * a_frame +
                           inkmote_aside_bytes(model, reader->engine) + frames * MOST_TEXT_A_FRAME;
  return max_size(work_bytes(model, reader->engine) + bytes, INKMOTE_PLAN_SCRATCH);
}

static size_t engine_bytes(const inkmote_reader *reader, const inkmote_model *network) {
  return align16(reader->engine->memory_bytes(network));
}

size_t inkmote_bytes_for(const inkmote_reader *reader, int32_t columns) {
  size_t to_read = engine_bytes(reader, reader->model) + line_bytes(reader, columns);
  size_t to_find = reader->finder ? engine_bytes(reader, reader->finder) + LEAST_TO_FIND : 0;
  return OVERHEAD + max_size(to_read, to_find);
}

int32_t inkmote_max_columns(const inkmote_reader *reader) {
  int32_t columns = 0;
  for (int32_t step = INKMOTE_MAX_COLUMNS; reader->model && step; step /= 2)
    if (line_bytes(reader, columns + step) <= (size_t)(reader->end - reader->work)) columns += step;
  return min32(columns, INKMOTE_MAX_COLUMNS);
}

void inkmote_note_use(inkmote_reader *reader, const void *start, size_t bytes) {
  size_t below = (size_t)((const int8_t *)start - (const int8_t *)reader->engine_memory) + bytes;
  reader->peak_bytes =
      max_size(reader->peak_bytes, OVERHEAD + below + (size_t)(reader->end - reader->kept));
}

void inkmote_note_line(inkmote_reader *reader, int32_t columns) {
  inkmote_note_use(reader, reader->work, line_bytes(reader, columns));
}

static loaded_network *tag_of(const inkmote_reader *reader) {
  return (loaded_network *)(void *)((int8_t *)reader->engine_memory - TAG_BYTES);
}

bool inkmote_is_loaded(const inkmote_reader *reader, const inkmote_model *network) {
  return tag_of(reader)->network == network && tag_of(reader)->reader == reader;
}

bool inkmote_load(inkmote_reader *reader, const inkmote_model *network) {
  reader->columns_due = -1;
  if (inkmote_is_loaded(reader, network)) return true;
  bool started = !reader->engine->start || reader->engine->start(network, reader->engine_memory);
  *tag_of(reader) = (loaded_network){started ? network : NULL, reader};
  return started;
}

inkmote_status inkmote_load_finder(inkmote_reader *reader, size_t bytes, void **memory) {
  int8_t *start = (int8_t *)reader->engine_memory + engine_bytes(reader, reader->finder);
  inkmote_note_use(reader, start, bytes);
  if (start > reader->kept || bytes > (size_t)(reader->kept - start)) return INKMOTE_NO_MEMORY;
  *memory = start;
  return inkmote_load(reader, reader->finder) ? INKMOTE_OK : INKMOTE_ENGINE_FAILED;
}

void *inkmote_keep(inkmote_reader *reader, size_t bytes) {
  bytes = (bytes + 7) & ~(size_t)7;
  size_t needed = bytes + line_bytes(reader, 0);
  inkmote_note_use(reader, reader->work, needed);
  return needed > (size_t)(reader->kept - reader->work) ? NULL : (reader->kept -= bytes);
}

inkmote_status inkmote_divide_memory(inkmote_reader *reader, void *memory, size_t bytes) {
  reader->peak_bytes = inkmote_bytes_for(reader, 0);
  int8_t *start = (int8_t *)memory + (-(uintptr_t)memory & 15) + TAG_BYTES;
  reader->engine_memory = start;
  reader->work = start + engine_bytes(reader, reader->model);
  reader->frames = reader->work + work_bytes(reader->model, reader->engine);
  reader->kept = reader->end = start + ((bytes - OVERHEAD + 7) & ~(size_t)7);
  *tag_of(reader) = (loaded_network){NULL, NULL};
  return inkmote_load(reader, reader->model) ? INKMOTE_OK : INKMOTE_ENGINE_FAILED;
}

inkmote_decoder inkmote_decoder_of(const inkmote_reader *reader) {
  const inkmote_model *model = reader->model;
  const inkmote_tables *tables = model_at(model, model->tables);
  return (inkmote_decoder){model_at(model, model->alphabet),
                           tables->odds,
                           reader->restricted ? reader->allowed : NULL,
                           model->classes,
                           model->stride,
                           model->input.mirrored,
                           reader->pattern};
}
