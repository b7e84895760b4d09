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

/* Each record starts with a verdict. The result overwrites them: characters, then text. Records
 * are 4-byte aligned and at least INKMOTE_DECODE_BYTES apart. */
void inkmote_decode(const inkmote_decoder *decoder, void *records, size_t record_bytes,
                    int32_t frames, const inkmote_placement *placement, inkmote_result *result);

#endif
