/* Points and strips. Lengths are in 1/256 pixel, and fractions in 1/65536. */
#ifndef INKMOTE_STRIP_H
#define INKMOTE_STRIP_H

#include "../inkmote.h"
#include "../numbers.h"

enum { PIXEL = 256, WHOLE = 65536, START = 0, MIDDLE = 1, END = 2 };

static inline inkmote_point plus(inkmote_point a, inkmote_point b) {
  return (inkmote_point){a.x + b.x, a.y + b.y};
}
static inline inkmote_point minus(inkmote_point a, inkmote_point b) {
  return (inkmote_point){a.x - b.x, a.y - b.y};
}
static inline inkmote_point times(inkmote_point a, int32_t fraction) {
  return (inkmote_point){(int32_t)((int64_t)a.x * fraction >> 16),
                         (int32_t)((int64_t)a.y * fraction >> 16)};
}
static inline inkmote_point between(inkmote_point a, inkmote_point b, int32_t fraction) {
  return plus(a, times(minus(b, a), fraction));
}
static inline int64_t dot(inkmote_point a, inkmote_point b) {
  return (int64_t)a.x * b.x + (int64_t)a.y * b.y;
}
/* A quarter turn clockwise on the screen: from along a line to down its letters. */
static inline inkmote_point turned(inkmote_point a) { return (inkmote_point){-a.y, a.x}; }
static inline int32_t length_of(inkmote_point a) { return square_root((uint64_t)dot(a, a)); }

static inline inkmote_point whole_pixels_of(inkmote_point a) {
  return (inkmote_point){(a.x + PIXEL / 2) >> 8, (a.y + PIXEL / 2) >> 8};
}

/* How far `a` reaches along a direction of length WHOLE. */
static inline int32_t along(inkmote_point a, inkmote_point direction) {
  return (int32_t)(dot(a, direction) >> 16);
}

static inline inkmote_point centre_of(const inkmote_strip *strip, int32_t station) {
  return between(strip->top[station], strip->bottom[station], WHOLE / 2);
}

/* Scaled to length WHOLE. No vector at all points to the right. */
inkmote_point inkmote_direction_of(inkmote_point vector);

/* `edge` is three points. */
inkmote_point inkmote_on_edge(const inkmote_point *edge, int32_t fraction);

/* Either fraction may lie outside the strip. */
inkmote_point inkmote_in_strip(const inkmote_strip *strip, int32_t across, int32_t down);

int32_t inkmote_strip_length(const inkmote_strip *strip);
int32_t inkmote_strip_height(const inkmote_strip *strip);

inkmote_strip inkmote_upright_strip(int32_t width, int32_t height); /* in whole pixels */

/* Four corners in whole pixels, seen in perspective. False unless they are convex and near. */
bool inkmote_strip_of_corners(const inkmote_point corners[4], inkmote_strip *strip);

/* Multiplies the height by a fraction, and adds a length at either end. */
inkmote_strip inkmote_grow_strip(const inkmote_strip *strip, int32_t fraction, int32_t margin);

void inkmote_mirror_strip(inkmote_strip *strip);
void inkmote_turn_strip_over(inkmote_strip *strip);

#endif
