#include "prepare.h"

#include <stdlib.h>
#include <string.h>

#include "locate.h"

enum { MIN_CONTRAST = 8, COLUMNS_A_STRIP = 48, SAMPLED_COLUMNS = 128, MAX_SCALE = 4 };

typedef struct {
  int32_t first, end;
} row_range;

/* The mean grey, in Q4, of `box` / 256 pixels of a row from x = `start` / 256. */
typedef struct {
  int32_t x, inner, first_weight, last_weight, reciprocal;
} row_filter;

static row_filter make_filter(const inkmote_view *view, int32_t centre, int32_t box) {
  int32_t start = clamp32(centre - box / 2, 0, view->width * 256 - 1);
  int32_t end = clamp32(centre - box / 2 + box, start + 1, view->width * 256);
  int32_t x = start >> 8, last = (end - 1) >> 8;
  if (x == last) return (row_filter){x, -1, 256, 0, (1 << 20) / 256};
  return (row_filter){x, last - x - 1, 256 - (start & 255), end - last * 256,
                      (1 << 20) / (end - start)};
}

static inline int32_t filter_row(const row_filter *filter, const uint8_t *pixel, ptrdiff_t step,
                                 inkmote_format format) {
  int32_t sum = grey_of(pixel, format) * filter->first_weight;
  for (int32_t i = 1; i <= filter->inner; i++) sum += grey_of(pixel + i * step, format) * 256;
  sum += grey_of(pixel + (filter->inner + 1) * step, format) * filter->last_weight;
  return sum * filter->reciprocal >> 16;
}

/* Area-averages one column into Q4 greys; a box of at least one pixel makes enlarging bilinear.
 * Returns the rows that lie inside the image. The others are not written. */
static row_range sample_column(const inkmote_plan *plan, int32_t column, int16_t *greys) {
  const inkmote_view view = plan->view;
  int32_t scale = plan->scale, box = max32(scale >> 8, 256);
  int32_t centre = (int32_t)((int64_t)scale * (2 * column + 1) >> 9);
  int32_t top = plan->top + (int32_t)((int64_t)plan->slope * centre >> 16) + (scale >> 9);
  row_range inside = {0, plan->height};
  while (inside.first < inside.end && top + (inside.first * scale >> 8) < 0) inside.first++;
  while (inside.first < inside.end && top + ((inside.end - 1) * scale >> 8) >= view.height * 256)
    inside.end--;
  if (inside.first == inside.end) return inside;

  /* Running sums down the column turn each box into one subtraction. */
  int32_t sums[INKMOTE_MAX_HEIGHT * MAX_SCALE + 6];
  top -= box / 2;
  int32_t first_y = (top + (inside.first * scale >> 8)) >> 8;
  int32_t rows = ((top + ((inside.end - 1) * scale >> 8) + box) >> 8) + 1 - first_y;
  const row_filter filter = make_filter(&view, centre, box);
  const uint8_t *pixels = view_at(&view, filter.x, 0);
  sums[0] = 0;
  for (int32_t row = 0; row < rows; row++) {
    const uint8_t *pixel = pixels + clamp32(first_y + row, 0, view.height - 1) * view.y_step;
    sums[row + 1] = sums[row] + filter_row(&filter, pixel, view.x_step, view.format);
  }
  int32_t reciprocal = (1 << 16) / box;
  for (int32_t row = inside.first; row < inside.end; row++) {
    int32_t start = top + (row * scale >> 8) - first_y * 256, end = start + box;
    const int32_t *from = sums + (start >> 8), *to = sums + (end >> 8);
    int32_t area = (to[0] - from[0]) * 256 + (to[1] - to[0]) * (end & 255) -
                   (from[1] - from[0]) * (start & 255);
    greys[row] = (int16_t)(area * reciprocal >> 16);
  }
  return inside;
}

typedef struct {
  uint8_t darkest, dark, light, lightest;
  int32_t mean;         /* Q4 */
  int32_t light_ground; /* evidence that the background is the lighter side */
} strip_levels;

static uint8_t percentile(const uint16_t *counts, int32_t total, int32_t percent) {
  int32_t grey = 0;
  for (int32_t left = total * percent / 100; grey < 255 && left >= counts[grey]; grey++)
    left -= counts[grey];
  return (uint8_t)grey;
}

static strip_levels measure_strip(const inkmote_plan *plan, int32_t strip, uint16_t *counts) {
  int32_t columns = plan->placement.columns, step = max32(columns / SAMPLED_COLUMNS, 2);
  int32_t total = 0, sum = 0, sampled = 0, borders = 0, extremes = 0;
  memset(counts, 0, 256 * sizeof *counts);
  for (int32_t column = columns * strip / plan->strips;
       column < columns * (strip + 1) / plan->strips; column += step) {
    int16_t greys[INKMOTE_MAX_HEIGHT];
    row_range inside = sample_column(plan, column, greys);
    if (inside.first == inside.end) continue;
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
  if (total == 0) return (strip_levels){0};
  strip_levels levels = {percentile(counts, total, 1),
                         percentile(counts, total, 35),
                         percentile(counts, total, 65),
                         percentile(counts, total, 99),
                         0,
                         0};
  /* The background shows at the top and bottom, and fills most of the strip and of each column.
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
    sum += view_grey(view, 0, y) + view_grey(view, view->width - 1, y);
  return sum * 8 / count;
}

static void measure_lighting(inkmote_plan *plan, int32_t ends, void *scratch) {
  strip_levels levels[INKMOTE_STRIPS];
  int32_t light_ground = 0, strongest = 0;
  plan->strips =
      clamp32(plan->placement.columns * 32 / plan->height / COLUMNS_A_STRIP, 1, INKMOTE_STRIPS);
  for (int32_t strip = 0; strip < plan->strips; strip++) {
    levels[strip] = measure_strip(plan, strip, scratch);
    light_ground += levels[strip].light_ground;
    strongest = max32(strongest, levels[strip].lightest - levels[strip].darkest);
  }
  light_ground +=
      (2 * ends - levels[0].mean - levels[plan->strips - 1].mean) * min32(plan->strips, 2);
  /* A strip without text must not have its grain raised to full ink. */
  int32_t least = max32(strongest * 2 / 5, MIN_CONTRAST);
  for (int32_t strip = 0; strip < plan->strips; strip++) {
    strip_levels s = levels[strip];
    plan->paper[strip] = light_ground >= 0 ? s.light : s.dark;
    plan->contrast[strip] = (int16_t)(light_ground >= 0 ? max32(s.light - s.darkest, least)
                                                        : -max32(s.lightest - s.dark, least));
  }
}

inkmote_status inkmote_plan_line(const inkmote_image *image, const inkmote_line *line,
                                 int32_t height, bool mirrored, void *scratch, inkmote_plan *plan) {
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
  }

  int32_t scale = (int32_t)((int64_t)band.height * 256 / height);
  int64_t columns = ((int64_t)(band.right - band.left) * 65536 + scale - 1) / scale;
  if (columns > INKMOTE_MAX_COLUMNS) return INKMOTE_TOO_WIDE;
  plan->placement.x = mirrored ? image->width - band.left : band.left;
  plan->placement.step = mirrored ? -scale : scale;
  plan->placement.columns = (int32_t)columns;

  /* Very large print is averaged from every few pixels, which bounds the work for a column. */
  int32_t ends = grey_of_ends(&searched), skip = 1 + (scale >> 16) / MAX_SCALE;
  view->origin = view_at(view, band.left, 0);
  view->x_step *= skip;
  view->y_step *= skip;
  view->width = divide_up(view->width - band.left, skip);
  view->height = divide_up(view->height, skip);
  plan->scale = scale / skip;
  plan->top = (band.top + (skip - 1) * 128) / skip;
  plan->slope = band.slope;
  measure_lighting(plan, ends, scratch);
  return INKMOTE_OK;
}

/* Interpolates between the middles of the strips. The result is Q4. */
static int32_t level_at(const inkmote_plan *plan, const int16_t *levels, int32_t column) {
  int32_t position = column * plan->strips * 256 / plan->placement.columns - 128;
  position = clamp32(position, 0, (plan->strips - 1) * 256);
  int32_t strip = position >> 8, next = min32(strip + 1, plan->strips - 1);
  return (levels[strip] * 256 + (levels[next] - levels[strip]) * (position & 255)) / 16;
}

void inkmote_prepare(const inkmote_plan *plan, int32_t first, int32_t count, int8_t *columns) {
  for (int32_t column = first; column < first + count; column++, columns += plan->height) {
    int16_t greys[INKMOTE_MAX_HEIGHT];
    row_range inside = sample_column(plan, column, greys);
    int32_t paper = level_at(plan, plan->paper, column) + 8;
    int32_t gain = INKMOTE_INK_RANGE * 65536 / level_at(plan, plan->contrast, column);
    memset(columns, INKMOTE_PAPER, (size_t)plan->height);
    for (int32_t row = inside.first; row < inside.end; row++)
      columns[row] =
          (int8_t)clamp32(INKMOTE_PAPER + ((paper - greys[row]) * gain >> 16), -128, 127);
  }
}
