/* The LSTM sees a long line through overlapping windows, and their readings meet at a gap. So
 * memory grows only with the text, and host and board cut a line at the same places. */
#include <string.h>

#include "layout.h"

enum { BLANK = 0, LEAST_CONTEXT = INKMOTE_OVERLAP_FRAMES / 4 /* frames on either side of a cut */ };

inkmote_status inkmote_open_window(inkmote_reader *reader, int32_t start) {
  const inkmote_model *model = reader->model;
  size_t kept = (size_t)reader->transcript.count * sizeof(inkmote_char);
  size_t room = frame_bytes(reader) - kept, a_frame = inkmote_bytes_a_frame(model);
  int32_t frames = line_frames(reader) - start;
  if (frames > INKMOTE_WINDOW_FRAMES || (size_t)frames * a_frame > room) {
    size_t aside = inkmote_aside_bytes(model, reader->engine);
    if (room < aside + 2 * INKMOTE_OVERLAP_FRAMES * a_frame) return INKMOTE_TOO_WIDE;
    size_t fitting = (room - aside) / a_frame;
    frames = fitting < INKMOTE_WINDOW_FRAMES ? (int32_t)fitting : INKMOTE_WINDOW_FRAMES;
  }
  reader->records = reader->frames + kept;
  reader->window_start = start;
  reader->window_end = start + frames;
  return INKMOTE_OK;
}

static inkmote_rankings rankings_of(const inkmote_reader *reader) {
  return (inkmote_rankings){reader->records, inkmote_lay_out_block(reader->model).record_bytes,
                            reader->window_start, reader->window_end};
}

static void write_space(const inkmote_decoder *decoder, void *record) {
  for (uint16_t class = 1; class < decoder->classes; class++)
    if (decoder->alphabet[class] == ' ' && inkmote_is_allowed(decoder, class)) {
      inkmote_top_two space = {class, class, INKMOTE_CERTAIN, 0};
      memcpy(record, &(inkmote_ranking){space, space}, sizeof(inkmote_ranking));
    }
}

/* Two windows may place a character a frame apart. That loses or doubles nothing if the cut comes
 * just after a space, or else after a character that a blank follows. */
static int32_t choose_cut(const inkmote_decoder *decoder, const inkmote_rankings *rankings) {
  int32_t first = rankings->end - INKMOTE_OVERLAP_FRAMES + LEAST_CONTEXT, cut = first, best = 0;
  for (int32_t frame = first; frame < rankings->end - LEAST_CONTEXT; frame++) {
    uint16_t before = inkmote_ranking_at(rankings, frame - 1).allowed.best;
    bool blank_follows = inkmote_ranking_at(rankings, frame).allowed.best == BLANK;
    int32_t merit = before == BLANK ? 0 : decoder->alphabet[before] == ' ' ? 3 : 1 + blank_follows;
    if (merit >= best) best = merit, cut = frame;
  }
  /* A gap this wide may reach the end of both windows, and then neither would read a space. */
  if (best == 0) write_space(decoder, inkmote_record_at(rankings, cut - 1));
  return cut;
}

inkmote_status inkmote_slide_window(inkmote_reader *reader) {
  inkmote_rankings rankings = rankings_of(reader);
  int32_t next_start = rankings.end - INKMOTE_OVERLAP_FRAMES;
  size_t tile = inkmote_lay_out_tile(reader->model, reader->engine).bytes;
  size_t overlap = INKMOTE_OVERLAP_FRAMES * rankings.record_bytes;
  int8_t *aside = reader->records +
                  (size_t)(rankings.end - rankings.first) * inkmote_bytes_a_frame(reader->model);
  memcpy(aside, reader->work, tile);
  memcpy(aside + tile, inkmote_record_at(&rankings, next_start), overlap);
  if (!inkmote_classify_window(reader)) return INKMOTE_ENGINE_FAILED;
  inkmote_decoder decoder = inkmote_decoder_of(reader);
  inkmote_collapse(&decoder, &rankings, choose_cut(&decoder, &rankings), &reader->placement,
                   &reader->transcript);
  inkmote_status status = inkmote_open_window(reader, next_start);
  if (status != INKMOTE_OK) return status;
  memcpy(reader->work, aside, tile);
  memmove(reader->records, aside + tile, overlap);
  reader->engine_keeps_halo = false;
  return INKMOTE_OK;
}

inkmote_status inkmote_finish(inkmote_reader *reader, inkmote_result *result) {
  *result = (inkmote_result){.text = ""};
  inkmote_status status = inkmote_flush(reader);
  if (status != INKMOTE_OK) return status;
  if (!inkmote_classify_window(reader)) return INKMOTE_ENGINE_FAILED;
  inkmote_decoder decoder = inkmote_decoder_of(reader);
  inkmote_rankings rankings = rankings_of(reader);
  return inkmote_end_transcript(&decoder, &rankings, &reader->placement, &reader->transcript,
                                frame_bytes(reader), result);
}
