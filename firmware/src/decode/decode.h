/* Greedy CTC, or a search for a pattern: logits to characters with confidences and positions. */
#ifndef INKMOTE_DECODE_H
#define INKMOTE_DECODE_H

#include "../prepare/prepare.h"

#define INKMOTE_ALLOWED_BYTES 128 /* a bit for each class */
#define INKMOTE_DECODE_BYTES                                                                    \
  64                           /* a frame: its ranking and a search's notes, and later its text \
                                */
#define INKMOTE_UNKNOWN 0xFFFD /* in an alphabet, it stands for every other sign */

typedef struct {
  const uint32_t *alphabet;
  const uint16_t *odds;
  const uint8_t *allowed; /* NULL for all */
  int32_t classes;
  int32_t stride;
  bool mirrored;
  const inkmote_pattern *pattern; /* or NULL */
} inkmote_decoder;

typedef struct {
  uint16_t best;
  uint16_t second;
  uint16_t best_chance;
  uint16_t second_chance;
} inkmote_top_two;

/* A frame's likeliest classes: of those that are allowed, and of all. */
typedef struct {
  inkmote_top_two allowed;
  inkmote_top_two free;
} inkmote_ranking;

/* Fills `allowed` from UTF-8, or leaves it alone on an error. */
inkmote_status inkmote_parse_allowed(const inkmote_decoder *decoder, const char *characters,
                                     uint8_t *allowed);

/* Whether the alphabet has a character for each of the pattern's positions. */
inkmote_status inkmote_check_pattern(const inkmote_decoder *decoder,
                                     const inkmote_pattern *pattern);

bool inkmote_is_allowed(const inkmote_decoder *decoder, int32_t class_index);

void inkmote_rank_classes(const inkmote_decoder *decoder, const int8_t *logits, void *ranking);

/* The rankings of frames `first` to `end`, each at the start of a record. Records are 4-byte
 * aligned and at least INKMOTE_DECODE_BYTES apart. */
typedef struct {
  void *records;
  size_t record_bytes;
  int32_t first;
  int32_t end;
} inkmote_rankings;

void *inkmote_record_at(const inkmote_rankings *rankings, int32_t frame);
inkmote_ranking inkmote_ranking_at(const inkmote_rankings *rankings, int32_t frame);

inkmote_transcript inkmote_start_transcript(void *memory);

/* Goes on up to frame `end`. The characters may grow into the records that they come from. */
void inkmote_collapse(const inkmote_decoder *decoder, const inkmote_rankings *rankings, int32_t end,
                      const inkmote_placement *placement, inkmote_transcript *transcript);

/* Takes the last frames, and writes the text behind the characters. Both must fit in `bytes`. */
inkmote_status inkmote_end_transcript(const inkmote_decoder *decoder,
                                      const inkmote_rankings *rankings,
                                      const inkmote_placement *placement,
                                      inkmote_transcript *transcript, size_t bytes,
                                      inkmote_result *result);

#endif
