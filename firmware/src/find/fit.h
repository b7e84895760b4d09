/* Fits a line's middle and height to points along it. */
#ifndef INKMOTE_FIT_H
#define INKMOTE_FIT_H

#include "../pixels/strip.h"
#include "candidates.h"

typedef struct {
  inkmote_point at;
  int32_t height;
  int32_t weight; /* 1 to 256 */
} inkmote_sample;

typedef inkmote_sample inkmote_sampler(const void *context, int32_t index);

/* `direction` has length WHOLE, and stands wherever the points are too few to say better. */
inkmote_candidate inkmote_fit(inkmote_sampler *sample, const void *context, int32_t count,
                              inkmote_point direction);

static inline inkmote_point chord_of(const inkmote_candidate *line) {
  return minus(line->middle[END], line->middle[START]);
}

static inline int32_t height_at(const inkmote_candidate *line, int32_t fraction) {
  return line->height + scaled(line->height, line->taper * (2 * fraction - WHOLE) / 128, WHOLE);
}

#endif
