/* How a reader divides its memory. Only the last two parts grow with the line:
 *
 *   allowed | engine | work | a record for each frame | forward outputs for each frame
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
inkmote_decoder inkmote_decoder_of(const inkmote_reader *reader);

/* Pads the line's end with paper, and convolves what is left of it. */
inkmote_status inkmote_flush(inkmote_reader *reader);

static inline void enter_stage(const inkmote_reader *reader, inkmote_stage stage) {
  if (reader->observer && reader->observer->enter)
    reader->observer->enter(reader->observer->context, stage);
}

static inline int32_t line_frames(const inkmote_reader *reader) {
  return inkmote_frame_count(reader->columns, reader->model->stride);
}

#endif
