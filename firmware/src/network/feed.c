/* The first half of a read: columns go through the CNN a tile at a time, and leave as records. */
#include <string.h>

#include "layout.h"

static int8_t *next_column(const inkmote_reader *reader) {
  return reader->work + reader->columns_held * reader->model->input.height;
}

static inkmote_status take_frames(inkmote_reader *reader, const int8_t *features, int32_t count) {
  size_t record = inkmote_lay_out_block(reader->model).record_bytes;
  size_t size = (size_t)lstm_inputs(step_layer(reader->model, 0));
  for (count = min32(count, line_frames(reader) - reader->frames_done); count > 0; count--) {
    inkmote_status status =
        reader->frames_done == reader->window_end ? inkmote_slide_window(reader) : INKMOTE_OK;
    if (status != INKMOTE_OK) return status;
    memcpy(reader->records + (size_t)(reader->frames_done++ - reader->window_start) * record,
           features, size);
    features += size;
  }
  return INKMOTE_OK;
}

/* Counts columns just written at next_column(), and runs the tile once it is full. */
static inkmote_status take_columns(inkmote_reader *reader, const inkmote_tile_layout *tile,
                                   int32_t count) {
  const inkmote_model *model = reader->model;
  reader->columns_held += count;
  if (reader->columns_held < tile->columns) return INKMOTE_OK;
  int8_t *input = reader->work, *features = reader->work + tile->features;
  if (model->channels == 2) {
    input += tile->two_channels;
    inkmote_add_ink_map(reader->work + tile->reach * model->input.height, model->input.height,
                        tile->columns - 2 * tile->reach, input);
  }
  enter_stage(reader, INKMOTE_STAGE_CONVOLUTION);
  if (!reader->engine->convolve(reader, input, reader->engine_keeps_halo, features))
    return INKMOTE_ENGINE_FAILED;
  reader->engine_keeps_halo = true;
  inkmote_status status = take_frames(reader, features, tile->frames);
  int32_t used = tile->frames * model->stride;
  reader->columns_held -= used;
  memmove(reader->work, reader->work + used * model->input.height,
          (size_t)(reader->columns_held * model->input.height));
  enter_stage(reader, INKMOTE_STAGE_PREPARE);
  return status;
}

static void put_paper(const inkmote_reader *reader, int32_t count) {
  memset(next_column(reader), INKMOTE_PAPER, (size_t)(count * reader->model->input.height));
}

inkmote_status inkmote_begin(inkmote_reader *reader, const inkmote_placement *placement) {
  if (!reader->model) return INKMOTE_BAD_MODEL;
  if (placement->columns < 0 || placement->columns > INKMOTE_MAX_COLUMNS) return INKMOTE_TOO_WIDE;
  const inkmote_model *model = reader->model;
  inkmote_tile_layout tile = inkmote_lay_out_tile(model, reader->engine);
  int32_t lead = tile.reach + inkmote_lead_columns(model->stride, model->halo);
  if (!inkmote_load(reader, model)) return INKMOTE_ENGINE_FAILED;
  inkmote_note_line(reader, placement->columns);
  reader->placement = *placement;
  reader->transcript = inkmote_start_transcript(reader->frames);
  reader->columns_held = reader->frames_done = 0;
  reader->engine_keeps_halo = false;
  inkmote_status status = inkmote_open_window(reader, 0);
  if (status != INKMOTE_OK) return status;
  reader->macs += inkmote_frame_macs(model) * (uint32_t)line_frames(reader);
  put_paper(reader, lead);
  status = take_columns(reader, &tile, lead);
  if (status == INKMOTE_OK) reader->columns_due = placement->columns;
  return status;
}

/* Not if it has failed, or if another reader has had the memory since. */
static bool is_begun(const inkmote_reader *reader) {
  return reader->model && reader->columns_due >= 0 && inkmote_is_loaded(reader, reader->model);
}

inkmote_status inkmote_feed(inkmote_reader *reader, const int8_t *columns, int32_t count) {
  if (!is_begun(reader) || count < 0 || count > reader->columns_due) return INKMOTE_OUT_OF_ORDER;
  inkmote_tile_layout tile = inkmote_lay_out_tile(reader->model, reader->engine);
  inkmote_status status = INKMOTE_OK;
  reader->columns_due -= count;
  for (int32_t part; count > 0 && status == INKMOTE_OK; count -= part) {
    part = min32(count, tile.columns - reader->columns_held);
    memcpy(next_column(reader), columns, (size_t)(part * reader->model->input.height));
    columns += part * reader->model->input.height;
    status = take_columns(reader, &tile, part);
  }
  if (status != INKMOTE_OK) reader->columns_due = -1;
  return status;
}

inkmote_status inkmote_read_plan(inkmote_reader *reader, const inkmote_plan *plan,
                                 inkmote_result *result) {
  const inkmote_placement *placement = &plan->placement;
  inkmote_status status = inkmote_begin(reader, placement);
  inkmote_tile_layout tile = inkmote_lay_out_tile(reader->model, reader->engine);
  for (int32_t done = 0, part; done < placement->columns && status == INKMOTE_OK; done += part) {
    part = min32(placement->columns - done, tile.columns - reader->columns_held);
    inkmote_prepare(plan, done, part, next_column(reader));
    status = take_columns(reader, &tile, part);
  }
  if (status == INKMOTE_OK) return inkmote_finish(reader, result);
  reader->columns_due = -1;
  return status;
}

inkmote_status inkmote_flush(inkmote_reader *reader) {
  if (!is_begun(reader)) return INKMOTE_OUT_OF_ORDER;
  reader->columns_due = -1;
  inkmote_tile_layout tile = inkmote_lay_out_tile(reader->model, reader->engine);
  inkmote_status status = INKMOTE_OK;
  while (reader->frames_done < line_frames(reader) && status == INKMOTE_OK) {
    int32_t missing = tile.columns - reader->columns_held;
    put_paper(reader, missing);
    status = take_columns(reader, &tile, missing);
  }
  return status;
}
