/* How a reader divides its memory. Records, forward outputs and aside are those of one window:
 *
 *   loaded network | engine | work | characters so far | records | forward outputs | aside | kept
 *
 * A record holds a frame's features, then each LSTM layer's outputs, then its ranking. Work holds
 * a tile while the line is fed and a block afterwards. Planning borrows work and the records,
 * and the finder all that lies between its own engine memory and what is kept. */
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

size_t inkmote_bytes_for(const inkmote_reader *reader, int32_t columns);
inkmote_status inkmote_divide_memory(inkmote_reader *reader, void *memory, size_t bytes);

/* Counts towards the peak, whether it fits or not: these bytes, all below them, and what is kept.
 */
void inkmote_note_use(inkmote_reader *reader, const void *start, size_t bytes);
void inkmote_note_line(inkmote_reader *reader, int32_t columns);

/* Starts the engine, unless it still has this network. Any line that was begun is lost. */
bool inkmote_load(inkmote_reader *reader, const inkmote_model *network);
bool inkmote_is_loaded(const inkmote_reader *reader, const inkmote_model *network);

/* Loads the finder, and sets `memory` to `bytes` that are free while it runs. */
inkmote_status inkmote_load_finder(inkmote_reader *reader, size_t bytes, void **memory);

/* Sets `bytes` aside until reader->kept is put back. NULL if no line could be read beside them. */
void *inkmote_keep(inkmote_reader *reader, size_t bytes);

static inline size_t frame_bytes(const inkmote_reader *reader) {
  return (size_t)(reader->kept - reader->frames);
}

/* Pads the line's end with paper, and convolves what is left of it. */
inkmote_status inkmote_flush(inkmote_reader *reader);

inkmote_status inkmote_open_window(inkmote_reader *reader, int32_t start);

/* Turns the window's features into rankings. */
bool inkmote_classify_window(inkmote_reader *reader);

/* Decodes a full window up to a gap, and opens the next. */
inkmote_status inkmote_slide_window(inkmote_reader *reader);

static inline void enter_stage(const inkmote_reader *reader, inkmote_stage stage) {
  if (reader->observer && reader->observer->enter)
    reader->observer->enter(reader->observer->context, stage);
}

static inline int32_t line_frames(const inkmote_reader *reader) {
  return inkmote_frame_count(reader->placement.columns, reader->model->stride);
}

#endif
