/* The likeliest text that matches a pattern, summed over all of CTC's paths to it. */
#ifndef INKMOTE_SEARCH_H
#define INKMOTE_SEARCH_H

#include "decode.h"

/* Notes a frame's likeliest allowed classes behind its ranking. `odds` is indexed by minus the
 * logit. */
void inkmote_list_choices(const inkmote_decoder *decoder, const int8_t *logits,
                          const uint16_t *odds, uint32_t total, void *record);

/* Takes the rankings of a whole line. Writes up to INKMOTE_LONGEST_MATCH characters, each with its
 * frame as `x`, and returns their number: 0 if the ink supports no match. */
int32_t inkmote_search(const inkmote_decoder *decoder, const inkmote_rankings *rankings,
                       inkmote_char *chars, uint16_t *confidence);

#endif
