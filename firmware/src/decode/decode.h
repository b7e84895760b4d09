/* Greedy CTC: logits to characters with confidences and positions. */
#ifndef INKMOTE_DECODE_H
#define INKMOTE_DECODE_H

#include "../prepare/prepare.h"

#define INKMOTE_ALLOWED_BYTES 128 /* a bit for each class */
#define INKMOTE_DECODE_BYTES 16   /* a frame: its verdict, and later a character and its UTF-8 */

typedef struct {
  const uint32_t *alphabet;
  const uint16_t *odds;
  const uint8_t *allowed;
  int32_t classes;
  int32_t stride;
  bool mirrored;
} inkmote_decoder;

/* The two likeliest allowed classes of a frame. */
typedef struct {
  uint16_t best;
  uint16_t second;
  uint16_t best_chance;
  uint16_t second_chance;
} inkmote_verdict;

/* Fills `allowed` from UTF-8, or leaves it alone on an error. */
inkmote_status inkmote_parse_allowed(const inkmote_decoder *decoder, const char *characters,
                                     uint8_t *allowed);

void inkmote_judge(const inkmote_decoder *decoder, const int8_t *logits, void *verdict);

/* The verdicts of frames `first` to `end`, each at the start of a record. Records are 4-byte
 * aligned and at least INKMOTE_DECODE_BYTES apart. */
typedef struct {
  void *records;
  size_t record_bytes;
  int32_t first;
  int32_t end;
} inkmote_verdicts;

bool inkmote_is_allowed(const inkmote_decoder *decoder, int32_t class_index);
void *inkmote_record_at(const inkmote_verdicts *verdicts, int32_t frame);
inkmote_verdict inkmote_verdict_at(const inkmote_verdicts *verdicts, int32_t frame);

inkmote_spelling inkmote_start_spelling(void *memory);

/* Spells on up to frame `end`. The characters may grow into the records that they come from. */
void inkmote_spell(const inkmote_decoder *decoder, const inkmote_verdicts *verdicts, int32_t end,
                   const inkmote_placement *placement, inkmote_spelling *spelling);

/* Writes the text behind the characters. Both must fit in `bytes`. */
inkmote_status inkmote_conclude(const inkmote_decoder *decoder, inkmote_spelling *spelling,
                                size_t bytes, inkmote_result *result);

#endif
