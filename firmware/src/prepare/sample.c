/* A prepared pixel is the mean of a few taps, about a pixel of the image apart. */
#include "sample.h"

#include <string.h>

#include "../pixels/grey.h"

enum { FINE = 16 /* steps of a position, within one of a point */, BITS = 12 };
enum { FEW_TAPS = 4 }; /* up to so many are interpolated; more need not be */

/* A straight walk down a column, with pixel centres at whole numbers of 1 << BITS. */
typedef struct {
  inkmote_point at, step;
} walk;

static ALWAYS_INLINE int32_t tap(const inkmote_image *image, bool safe, int32_t x, int32_t y) {
  return safe ? grey_in(image, INKMOTE_GREY, x, y) : nearest_grey(image, x, y);
}

/* In Q8. */
static ALWAYS_INLINE int32_t interpolate(const inkmote_image *image, bool safe, inkmote_point at) {
  int32_t x = at.x >> BITS, y = at.y >> BITS, right = at.x >> (BITS - 8) & 255;
  int32_t a = tap(image, safe, x, y), b = tap(image, safe, x + 1, y);
  int32_t c = tap(image, safe, x, y + 1), d = tap(image, safe, x + 1, y + 1);
  int32_t upper = a * 256 + (b - a) * right, lower = c * 256 + (d - c) * right;
  return upper + ((lower - upper) * (at.y >> (BITS - 8) & 255) >> 8);
}

/* Inlined with constants: `safe` says that the image is grey and that the walk stays within it. */
static ALWAYS_INLINE void add_taps(const inkmote_plan *plan, walk down, int32_t taps, bool safe,
                                   bool smooth, int32_t *restrict sums) {
  const inkmote_image image = plan->image;
  const int32_t half = 1 << (BITS - 1);
  for (const int32_t *end = sums + plan->height; sums < end; sums++)
    for (int32_t left = taps; left--; down.at = plus(down.at, down.step))
      *sums += smooth
                   ? interpolate(&image, safe, down.at)
                   : tap(&image, safe, (down.at.x + half) >> BITS, (down.at.y + half) >> BITS) << 8;
}

static bool lies_within(const inkmote_image *image, inkmote_point point, int32_t margin) {
  return point.x >= margin && point.x < image->width * PIXEL - margin && point.y >= margin &&
         point.y < image->height * PIXEL - margin;
}

static void add_walk(const inkmote_plan *plan, inkmote_point top, inkmote_point bottom,
                     int32_t *sums) {
  int32_t taps = plan->taps_down, count = taps * plan->height;
  walk down = {.step = {(bottom.x - top.x) * FINE / count, (bottom.y - top.y) * FINE / count}};
  down.at = (inkmote_point){(top.x - PIXEL / 2) * FINE + down.step.x / 2,
                            (top.y - PIXEL / 2) * FINE + down.step.y / 2};
  bool smooth = taps * plan->taps_across <= FEW_TAPS;
  bool safe = plan->image.format == INKMOTE_GREY && lies_within(&plan->image, top, PIXEL) &&
              lies_within(&plan->image, bottom, PIXEL);
  if (!safe)
    add_taps(plan, down, taps, false, smooth, sums);
  else if (!smooth)
    add_taps(plan, down, taps, true, false, sums);
  else if (taps == 1)
    add_taps(plan, down, 1, true, true, sums);
  else
    add_taps(plan, down, taps, true, true, sums);
}

static bool row_is_inside(const inkmote_plan *plan, inkmote_point top, inkmote_point bottom,
                          int32_t row) {
  return lies_within(&plan->image, between(top, bottom, (2 * row + 1) * (WHOLE / 2) / plan->height),
                     0);
}

/* Fractions of 1/65536 are too coarse for the columns of a very long line. */
static inkmote_point on_edge(const inkmote_point *edge, int64_t fine_fraction) {
  inkmote_point rest = times(minus(edge[END], edge[START]), (int32_t)(fine_fraction & 0xFFFF));
  return plus(inkmote_on_edge(edge, (int32_t)(fine_fraction >> 16)), times(rest, 1));
}

row_range inkmote_sample_column(const inkmote_plan *plan, int32_t column, int32_t *greys) {
  inkmote_point top = {0, 0}, bottom = {0, 0};
  memset(greys, 0, (size_t)plan->height * sizeof *greys);
  for (int32_t index = 0; index < plan->taps_across; index++) {
    int64_t fraction = (int64_t)(2 * (column * plan->taps_across + index) + 1) * plan->half_tap;
    top = on_edge(plan->strip.top, fraction);
    bottom = on_edge(plan->strip.bottom, fraction);
    add_walk(plan, top, bottom, greys);
  }
  int32_t reciprocal = 4096 / (plan->taps_across * plan->taps_down);
  for (int32_t row = 0; row < plan->height; row++) greys[row] = greys[row] * reciprocal >> 16;
  row_range inside = {0, plan->height};
  while (inside.first < inside.end && !row_is_inside(plan, top, bottom, inside.first))
    inside.first++;
  while (inside.first < inside.end && !row_is_inside(plan, top, bottom, inside.end - 1))
    inside.end--;
  return inside;
}
