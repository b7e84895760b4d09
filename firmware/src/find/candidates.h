/* Places that may hold a line of text. */
#ifndef INKMOTE_CANDIDATES_H
#define INKMOTE_CANDIDATES_H

#include "../pixels/view.h"

typedef struct {
  inkmote_point middle[3]; /* of the capitals, at the line's start, middle and end */
  int32_t height;          /* of the capitals, halfway along */
  int8_t taper;            /* how much higher they are at the end, in 1/128 */
  uint8_t score;           /* by how much its cells pass as text: their mean logit, in 1/16 */
  int8_t light;            /* likewise */
  uint8_t state;           /* for whoever reads it */
  int32_t notes;           /* likewise */
} inkmote_candidate;

#define INKMOTE_LEAST_STRENGTH 20 /* of a candidate that is worth reading */

typedef struct {
  inkmote_candidate *items;
  int32_t count;
  int32_t capacity;
  bool crowded;
} inkmote_candidates;

/* Joins it to any candidate that it continues or repeats. A full list loses its weakest. */
void inkmote_add_candidate(inkmote_candidates *list, inkmote_candidate candidate);

/* How much speaks for it: its length in heights, times its score. */
int32_t inkmote_strength_of(const inkmote_candidate *candidate);

inkmote_strip inkmote_capitals_of(const inkmote_candidate *candidate);

/* The share of `a`'s length, in 1/256, that lies on `b`. */
int32_t inkmote_share_covered(const inkmote_candidate *a, const inkmote_candidate *b);

/* Fills a list whose items and capacity are set, in the image's coordinates. */
inkmote_status inkmote_find(inkmote_reader *reader, const inkmote_view *view, int32_t first_level,
                            inkmote_candidates *list);

#endif
