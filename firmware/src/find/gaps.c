#include "gaps.h"

#include "fit.h"

enum { LEAST_HEIGHTS = 12 }; /* a shorter line does not span two columns */
enum { PROBES_A_HEIGHT = 6, PROBES_DOWN = 6 };
enum { GAP_PROBES = 9 };     /* a height and a half; a space, even a typewriter's, is narrower */
enum { BLANK_PERCENT = 40 }; /* of the line's mean contrast */

/* Along a slanting cut, which reaches the next probe: so it meets every stem, however thin. */
static int32_t contrast_at(const inkmote_view *view, const inkmote_candidate *line,
                           inkmote_point cut, int32_t fraction) {
  inkmote_point step = times(cut, height_at(line, fraction) / PROBES_DOWN);
  inkmote_point at =
      minus(inkmote_on_edge(line->middle, fraction), times(step, (PROBES_DOWN - 1) * WHOLE / 2));
  int32_t darkest = 255, lightest = 0;
  for (int32_t probe = 0; probe < PROBES_DOWN; probe++, at = plus(at, step)) {
    int32_t grey = inkmote_view_grey(view, clamp32(at.x / PIXEL, 0, view->width - 1),
                                     clamp32(at.y / PIXEL, 0, view->height - 1));
    darkest = min32(darkest, grey), lightest = max32(lightest, grey);
  }
  return lightest - darkest;
}

static inkmote_candidate part_of(const inkmote_candidate *line, int32_t from, int32_t to) {
  inkmote_candidate part = *line;
  for (int32_t station = START; station <= END; station++)
    part.middle[station] = inkmote_on_edge(line->middle, from + (to - from) * station / END);
  part.height = height_at(line, (from + to) / 2);
  part.taper = (int8_t)(line->taper * (to - from) / WHOLE);
  return part;
}

/* At the first gap. What follows it joins the list, and has its own turn. */
static void split(const inkmote_view *view, inkmote_candidate *line, inkmote_candidates *list) {
  int32_t probes = scaled(length_of(chord_of(line)), PROBES_A_HEIGHT, line->height), sum = 0;
  if (probes < LEAST_HEIGHTS * PROBES_A_HEIGHT) return;
  inkmote_point way = inkmote_direction_of(chord_of(line));
  inkmote_point cut = plus(turned(way), times(way, WHOLE / PROBES_A_HEIGHT));
  for (int32_t probe = 0; probe < probes; probe++)
    sum += contrast_at(view, line, cut, scaled(probe, WHOLE, probes));
  int32_t blank = scaled(sum, BLANK_PERCENT, 100 * probes), last_inked = -1;
  for (int32_t probe = 0; probe < probes; probe++) {
    if (contrast_at(view, line, cut, scaled(probe, WHOLE, probes)) < blank) continue;
    if (last_inked >= 0 && probe - last_inked > GAP_PROBES) {
      list->items[list->count++] = part_of(line, scaled(probe - 1, WHOLE, probes), WHOLE);
      *line = part_of(line, 0, scaled(last_inked + 1, WHOLE, probes));
      return;
    }
    last_inked = probe;
  }
}

void inkmote_split_at_gaps(const inkmote_view *view, inkmote_candidates *list) {
  for (int32_t index = 0; index < list->count && list->count < list->capacity; index++)
    split(view, list->items + index, list);
}
