#include "prepare.h"

#include <stdlib.h>
#include <string.h>

#include "../pixels/strip.h"
#include "lighting.h"
#include "sample.h"

enum { MOST_TAPS = 4 };       /* each way, which bounds the work for very large print */
enum { END_PERCENT = 40 };    /* of a capital's height: how far the finder may miss a line's end */
enum { WORD_HEIGHTS = 5 };    /* a longer line has the context to make up for condensed type */
enum { USUAL_CHANGE = 28 };   /* of the ink from column to column, at a height of 32 */
enum { MOST_WIDENING = 128 }; /* Q8 */
enum { HEIGHTS_A_MARGIN = 16 }; /* an I flush with a line's end passes for a cut-off neighbour */

inkmote_strip inkmote_band_around(const inkmote_strip *capitals, int32_t percent) {
  return inkmote_grow_strip(capitals, scaled(WHOLE, percent, 100),
                            scaled(inkmote_strip_height(capitals), END_PERCENT, 100));
}

static int32_t taps_over(int32_t length, int32_t pixels) {
  return clamp32((length / pixels + PIXEL * 5 / 8) / PIXEL, 1, MOST_TAPS);
}

static void set_columns(inkmote_plan *plan, int32_t columns) {
  int32_t start = centre_of(&plan->strip, START).x, end = centre_of(&plan->strip, END).x;
  plan->placement.x = start / PIXEL;
  plan->placement.step = scaled(end - start, WHOLE / PIXEL, columns);
  plan->placement.columns = columns;
  plan->taps_across = taps_over(inkmote_strip_length(&plan->strip), columns);
  plan->half_tap = (1u << 31) / (uint32_t)(columns * plan->taps_across);
}

/* Condensed type leaves CTC too few frames, so a word is widened by how fast its ink changes. */
static void widen_condensed_word(inkmote_plan *plan) {
  int32_t columns = plan->placement.columns;
  if (columns < 2 || columns > WORD_HEIGHTS * plan->height) return;
  int8_t pair[2][INKMOTE_MAX_HEIGHT];
  int32_t change = 0, count = 0, full = INKMOTE_PAPER + INKMOTE_INK_RANGE;
  for (int32_t column = 0; column < columns; column++) {
    inkmote_prepare(plan, column, 1, pair[column & 1]);
    for (int32_t row = plan->height / 3 + 1; column && row < plan->height * 2 / 3; row++, count++)
      change += abs(clamp32(pair[0][row], INKMOTE_PAPER, full) -
                    clamp32(pair[1][row], INKMOTE_PAPER, full));
  }
  int32_t excess = change * 8 / count * plan->height / 32 - 8 * USUAL_CHANGE;
  set_columns(plan, columns * (256 + clamp32(excess, 0, MOST_WIDENING)) / 256);
}

inkmote_status inkmote_plan_band(const inkmote_view *view, const inkmote_strip *band,
                                 inkmote_ink ink, const inkmote_settings *settings, void *scratch,
                                 inkmote_plan *plan) {
  int32_t height = settings->height, band_height = max32(inkmote_strip_height(band), PIXEL);
  *plan = (inkmote_plan){.placement.image_width = view->image.width,
                         .image = view->image,
                         .strip = *band,
                         .ink = ink,
                         .height = height,
                         .taps_down = taps_over(band_height, height)};
  if (settings->mirrored) inkmote_mirror_strip(&plan->strip);
  int64_t columns = ((int64_t)inkmote_strip_length(band) * height + band_height - 1) / band_height;
  if (columns > INKMOTE_MAX_COLUMNS - height) return INKMOTE_TOO_WIDE;
  set_columns(plan, max32((int32_t)columns, 1));
  inkmote_measure_lighting(plan, settings->whole_image, view, scratch);
  if (settings->whole_image) return INKMOTE_OK;
  widen_condensed_word(plan);
  plan->margin = height / HEIGHTS_A_MARGIN;
  plan->placement.x -= scaled(plan->margin, plan->placement.step, WHOLE);
  plan->placement.columns += 2 * plan->margin;
  return INKMOTE_OK;
}

static int32_t inked_columns(const inkmote_plan *plan) {
  return plan->placement.columns - 2 * plan->margin;
}

/* Interpolates between the middles of the zones, and goes on `beyond` the outer ones, in Q8 of a
 * zone. The result is Q4. */
static int32_t level_at(const inkmote_plan *plan, const int16_t *levels, int32_t column,
                        int32_t beyond) {
  int32_t position = column * plan->zones * 256 / inked_columns(plan) - 128;
  position = clamp32(position, -beyond, (plan->zones - 1) * 256 + beyond);
  int32_t zone = max32(min32(position >> 8, plan->zones - 2), 0);
  int32_t next = min32(zone + 1, plan->zones - 1);
  return (levels[zone] * 256 + (levels[next] - levels[zone]) * (position - zone * 256)) / 16;
}

void inkmote_prepare(const inkmote_plan *plan, int32_t first, int32_t count, int8_t *columns) {
  for (int32_t column = first - plan->margin; count--; column++, columns += plan->height) {
    memset(columns, INKMOTE_PAPER, (size_t)plan->height);
    if (column < 0 || column >= inked_columns(plan)) continue;
    int32_t greys[INKMOTE_MAX_HEIGHT];
    row_range inside = inkmote_sample_column(plan, column, greys);
    /* Shade deepens up to a line's very end. The contrast is held there, as it must not reach 0. */
    int32_t paper = level_at(plan, plan->paper, column, 128) + 8;
    int32_t gain = INKMOTE_INK_RANGE * 65536 / level_at(plan, plan->contrast, column, 0);
    for (int32_t row = inside.first; row < inside.end; row++)
      columns[row] =
          (int8_t)clamp32(INKMOTE_PAPER + ((paper - greys[row]) * gain >> 16), -128, 127);
  }
}
