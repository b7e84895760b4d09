/* How a reader divides its memory. The last three parts are those of one window:
 *
 *   allowed | engine | work | characters so far | records | forward outputs | set aside
 *
 * A record holds a frame's features, then each LSTM layer's outputs, then its verdict. Work holds
 * a tile while the line is fed and a block afterwards. Planning borrows work and the records. */
#ifndef INKMOTE_LAYOUT_H
#define INKMOTE_LAYOUT_H

#include "../decode/decode.h"
#include "../numbers.h"
#include "engine.h"
#include "layers.h"
#include "stream.h"

typedef struct {
  int32_t frames;
  int32_t reach;   /* extra columns on either side, for the ink map */
  int32_t columns; /* with halo and reach */
  size_t two_channels;
  size_t features;
  size_t bytes;
} inkmote_tile_layout;

typedef struct {
  size_t inputs;
  size_t outputs;
  size_t logits;
  size_t bytes;
  size_t record_bytes;
  size_t forward_bytes;
} inkmote_block_layout;

inkmote_tile_layout inkmote_lay_out_tile(const inkmote_model *model, const inkmote_engine *engine);
inkmote_block_layout inkmote_lay_out_block(const inkmote_model *model);
size_t inkmote_bytes_a_frame(const inkmote_model *model);
/* What must outlast a window that is not the line's last: the tile, and the overlap's features. */
size_t inkmote_aside_bytes(const inkmote_model *model, const inkmote_engine *engine);
inkmote_decoder inkmote_decoder_of(const inkmote_reader *reader);

/* Pads the line's end with paper, and convolves what is left of it. */
inkmote_status inkmote_flush(inkmote_reader *reader);

inkmote_status inkmote_open_window(inkmote_reader *reader, int32_t start);

/* Turns the window's features into verdicts. */
bool inkmote_judge_window(inkmote_reader *reader);

/* Spells a full window up to a gap, and opens the next. */
inkmote_status inkmote_slide_window(inkmote_reader *reader);

static inline void enter_stage(const inkmote_reader *reader, inkmote_stage stage) {
  if (reader->observer && reader->observer->enter)
    reader->observer->enter(reader->observer->context, stage);
}

static inline int32_t line_frames(const inkmote_reader *reader) {
  return inkmote_frame_count(reader->placement.columns, reader->model->stride);
}

#endif
