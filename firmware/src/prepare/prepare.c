#include "prepare.h"

#include <stdlib.h>
#include <string.h>

#include "lighting.h"
#include "locate.h"
#include "sample.h"

enum { WORD_HEIGHTS = 5, USUAL_CHANGE = 28, MOST_WIDENING = 128 /* Q8 */ };

/* Condensed type leaves CTC too few frames. A long line has context to make up for that, but a
 * single word is widened by how fast its ink changes from column to column. */
static void widen_condensed_word(inkmote_plan *plan) {
  inkmote_placement *place = &plan->placement;
  if (place->columns < 2 || place->columns > WORD_HEIGHTS * plan->height) return;
  int8_t pair[2][INKMOTE_MAX_HEIGHT];
  int32_t change = 0, count = 0, full = INKMOTE_PAPER + INKMOTE_INK_RANGE;
  for (int32_t column = 0; column < place->columns; column++) {
    inkmote_prepare(plan, column, 1, pair[column & 1]);
    for (int32_t row = plan->height / 3 + 1; column && row < plan->height * 2 / 3; row++, count++)
      change += abs(clamp32(pair[0][row], INKMOTE_PAPER, full) -
                    clamp32(pair[1][row], INKMOTE_PAPER, full));
  }
  int32_t excess = change * 8 / count * plan->height / 32 - 8 * USUAL_CHANGE;
  int32_t widening = 256 + clamp32(excess, 0, MOST_WIDENING);
  plan->column_scale = plan->column_scale * 256 / widening;
  place->step = (int32_t)((int64_t)place->step * 256 / widening);
  place->columns = place->columns * widening / 256;
}

inkmote_status inkmote_plan_line(const inkmote_image *image, const inkmote_line *line,
                                 const inkmote_settings *settings, void *scratch,
                                 inkmote_plan *plan) {
  int32_t height = settings->height;
  bool mirrored = settings->mirrored;
  *plan = (inkmote_plan){.placement.image_width = image->width, .height = height};
  inkmote_view *view = &plan->view;
  inkmote_band band;
  inkmote_status status = inkmote_view_of(image, mirrored, view);
  inkmote_view searched = *view;
  if (status == INKMOTE_OK && line) status = inkmote_view_of_line(view, line, &searched);
  if (status != INKMOTE_OK || !inkmote_locate(&searched, scratch, &band)) return status;
  if (line) {
    /* The strip steps by whole pixels, so the line itself is sampled from the page. */
    int32_t offset = mirrored ? image->width - line->x - line->width : line->x;
    band.top += searched.top * 256 - (searched.slope ? 128 : 0) + (band.left * searched.slope >> 8);
    band.slope += searched.slope;
    band.left += offset;
    band.right += offset;
  } else if (settings->whole_image) {
    band = (inkmote_band){.right = image->width, .height = image->height * 256};
  }

  int32_t scale = (int32_t)((int64_t)band.height * 256 / height);
  int64_t columns = ((int64_t)(band.right - band.left) * 65536 + scale - 1) / scale;
  if (columns > INKMOTE_MAX_COLUMNS - height) return INKMOTE_TOO_WIDE;
  plan->placement.x = mirrored ? image->width - band.left : band.left;
  plan->placement.step = mirrored ? -scale : scale;
  plan->placement.columns = (int32_t)columns;

  /* Very large print is averaged from every few pixels, which bounds the work for a column. */
  int32_t skip = 1 + (scale >> 16) / MAX_SCALE;
  view->origin = view_at(view, band.left, 0);
  view->x_step *= skip;
  view->y_step *= skip;
  view->width = divide_up(view->width - band.left, skip);
  view->height = divide_up(view->height, skip);
  plan->scale = plan->column_scale = scale / skip;
  plan->top = (band.top + (skip - 1) * 128) / skip;
  plan->slope = band.slope;
  inkmote_measure_lighting(plan, settings, &searched, scratch);
  if (settings->whole_image) return INKMOTE_OK;
  widen_condensed_word(plan);
  /* The band starts at the ink, and an I flush with a line's end passes for a cut-off neighbour. */
  plan->margin = height / 16;
  plan->placement.x -= (int32_t)((int64_t)plan->margin * plan->placement.step / 65536);
  plan->placement.columns += 2 * plan->margin;
  return INKMOTE_OK;
}

static int32_t inked_columns(const inkmote_plan *plan) {
  return plan->placement.columns - 2 * plan->margin;
}

/* Interpolates between the middles of the strips, and goes on `beyond` the outer ones, in Q8 of a
 * strip. The result is Q4. */
static int32_t level_at(const inkmote_plan *plan, const int16_t *levels, int32_t column,
                        int32_t beyond) {
  int32_t position = column * plan->strips * 256 / inked_columns(plan) - 128;
  position = clamp32(position, -beyond, (plan->strips - 1) * 256 + beyond);
  int32_t strip = max32(min32(position >> 8, plan->strips - 2), 0);
  int32_t next = min32(strip + 1, plan->strips - 1);
  return (levels[strip] * 256 + (levels[next] - levels[strip]) * (position - strip * 256)) / 16;
}

void inkmote_prepare(const inkmote_plan *plan, int32_t first, int32_t count, int8_t *columns) {
  for (int32_t column = first - plan->margin; count--; column++, columns += plan->height) {
    memset(columns, INKMOTE_PAPER, (size_t)plan->height);
    if (column < 0 || column >= inked_columns(plan)) continue;
    int16_t greys[INKMOTE_MAX_HEIGHT];
    row_range inside = inkmote_sample_column(plan, column, greys);
    /* Shade deepens up to a line's very end. The contrast is held there, as it must not reach 0. */
    int32_t paper = level_at(plan, plan->paper, column, 128) + 8;
    int32_t gain = INKMOTE_INK_RANGE * 65536 / level_at(plan, plan->contrast, column, 0);
    for (int32_t row = inside.first; row < inside.end; row++)
      columns[row] =
          (int8_t)clamp32(INKMOTE_PAPER + ((paper - greys[row]) * gain >> 16), -128, 127);
  }
}
