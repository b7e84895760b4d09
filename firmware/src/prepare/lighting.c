/* The paper's grey and the ink's, zone by zone along the line. */
#include "lighting.h"

#include <string.h>

#include "../numbers.h"
#include "sample.h"

enum { MIN_CONTRAST = 8, COLUMNS_A_ZONE = 48, SAMPLED_COLUMNS = 128 };

typedef struct {
  uint8_t darkest, dark, light, lightest;
  int32_t mean;         /* Q4 */
  int32_t light_ground; /* evidence that the background is the lighter side */
} zone_levels;

static uint8_t percentile(const uint16_t *counts, int32_t total, int32_t percent) {
  int32_t grey = 0;
  for (int32_t left = total * percent / 100; grey < 255 && left >= counts[grey]; grey++)
    left -= counts[grey];
  return (uint8_t)grey;
}

static zone_levels measure_zone(const inkmote_plan *plan, int32_t zone, int32_t rim,
                                uint16_t *counts) {
  int32_t columns = plan->placement.columns, step = max32(columns / SAMPLED_COLUMNS, 2);
  int32_t total = 0, sum = 0, sampled = 0, borders = 0, extremes = 0;
  memset(counts, 0, 256 * sizeof *counts);
  for (int32_t column = columns * zone / plan->zones; column < columns * (zone + 1) / plan->zones;
       column += step) {
    int32_t greys[INKMOTE_MAX_HEIGHT];
    row_range inside = inkmote_sample_column(plan, column, greys);
    inside = (row_range){inside.first + rim, inside.end - rim};
    if (inside.first >= inside.end) continue;
    int32_t low = 255, high = 0;
    for (int32_t row = inside.first; row < inside.end; row++) {
      int32_t grey = greys[row] >> 4;
      counts[grey]++;
      sum += grey;
      low = min32(low, grey);
      high = max32(high, grey);
    }
    extremes += low + high;
    total += inside.end - inside.first;
    borders += (greys[inside.first] >> 4) + (greys[inside.end - 1] >> 4);
    sampled++;
  }
  if (total == 0) return (zone_levels){0};
  zone_levels levels = {percentile(counts, total, 1),
                        percentile(counts, total, 35),
                        percentile(counts, total, 65),
                        percentile(counts, total, 99),
                        0,
                        0};
  /* The background shows at the top and bottom, and fills most of the zone and of each column.
   * These weights, and that of the line's ends, were fitted to rendered signs and receipts. */
  levels.mean = sum * 16 / total;
  levels.light_ground = 2 * (borders * 8 / sampled - levels.mean) +
                        (levels.mean - 8 * (levels.darkest + levels.lightest)) +
                        4 * (levels.mean - extremes * 8 / sampled);
  return levels;
}

/* The mean grey, in Q4, of the image's first and last column. */
static int32_t grey_of_ends(const inkmote_view *view) {
  int32_t sum = 0, count = 0;
  for (int32_t y = 0; y < view->height; y += 1 + view->height / 64, count++)
    sum += inkmote_view_grey(view, 0, y) + inkmote_view_grey(view, view->width - 1, y);
  return sum * 8 / count;
}

void inkmote_measure_lighting(inkmote_plan *plan, bool has_bezel, const inkmote_view *crop,
                              void *scratch) {
  /* The rim of a crop taken whole often shows a bezel, which is neither paper nor ink. */
  int32_t rim = has_bezel ? plan->height / 6 : 0, ends = grey_of_ends(crop);
  zone_levels levels[INKMOTE_ZONES];
  int32_t light_ground = 0, strongest = 0;
  plan->zones =
      clamp32(plan->placement.columns * 32 / plan->height / COLUMNS_A_ZONE, 1, INKMOTE_ZONES);
  for (int32_t zone = 0; zone < plan->zones; zone++) {
    levels[zone] = measure_zone(plan, zone, rim, scratch);
    light_ground += levels[zone].light_ground;
    strongest = max32(strongest, levels[zone].lightest - levels[zone].darkest);
  }
  light_ground +=
      (2 * ends - levels[0].mean - levels[plan->zones - 1].mean) * min32(plan->zones, 2);
  if (plan->ink == INKMOTE_EITHER_INK)
    plan->ink = light_ground >= 0 ? INKMOTE_DARK_INK : INKMOTE_LIGHT_INK;
  bool dark_ink = plan->ink == INKMOTE_DARK_INK;
  /* A zone without text must not have its grain raised to full ink. */
  int32_t least = max32(strongest * 2 / 5, MIN_CONTRAST);
  for (int32_t zone = 0; zone < plan->zones; zone++) {
    zone_levels s = levels[zone];
    plan->paper[zone] = dark_ink ? s.light : s.dark;
    plan->contrast[zone] = (int16_t)(dark_ink ? max32(s.light - s.darkest, least)
                                              : -max32(s.lightest - s.dark, least));
  }
}
