/* Text is where neighbours along a row differ. That measure ignores polarity, shading and
 * underlines, and is nearly even from the top of a letter to its foot. */
#include <stdlib.h>
#include <string.h>

#include "../pixels/grey.h"
#include "prepare.h"

enum { ROWS = 96, SAMPLES_A_ZONE = 64, MIN_BAND_PIXELS = 12 };
enum { LEGIBLE_PIXELS = 7 };       /* the least height of a line that could be read */
enum { SMALLEST_OTHER_LINE = 30 }; /* percent of the text's height; lower ink is a descender's */
enum { FAINT_INK = 8 };            /* times less edge than the text has, and still ink */

typedef struct {
  int32_t left, top, right, bottom;
} box;

typedef struct {
  int32_t rows;
  int32_t row_pixels;
  int32_t cells[INKMOTE_ZONES][ROWS];
  int32_t profile[ROWS];
  int32_t smooth[ROWS];
} edge_grid;

typedef char grid_fits_scratch[sizeof(edge_grid) <= INKMOTE_PLAN_SCRATCH ? 1 : -1];

typedef struct {
  int32_t top, bottom;
} span;

typedef struct {
  int32_t left, right;
  int32_t top;    /* at `left`, Q8; may lie outside the image */
  int32_t height; /* Q8 */
  int32_t slope;  /* Q16 */
  bool alone;
} slanted_band;

static ALWAYS_INLINE int32_t scan_spread(const inkmote_view *view, bool plain, box area,
                                         int32_t x_stride, int32_t enough) {
  int32_t low = 255, high = 0;
  for (int32_t y = area.top; y < area.bottom && high - low <= enough; y++)
    for (int32_t x = area.left + y % x_stride; x < area.right; x += x_stride) {
      int32_t grey = grey_at(view, plain, x, y);
      low = min32(low, grey);
      high = max32(high, grey);
    }
  return high - low;
}

/* The spread of greys in a box, or any value above `enough` once that is passed. */
static int32_t spread(const inkmote_view *view, box area, int32_t x_stride, int32_t enough) {
  return is_plain(view) ? scan_spread(view, true, area, x_stride, enough)
                        : scan_spread(view, false, area, x_stride, enough);
}

static bool is_flat(const inkmote_view *view, box area, int32_t tolerance) {
  return spread(view, area, 1, tolerance) <= tolerance;
}

static bool trim_margins(const inkmote_view *view, box *ink) {
  box b = *ink;
  int32_t sparse = 1 + min32((b.right - b.left) / 64, 15);
  int32_t tolerance = max32(spread(view, b, sparse, 255) / 16, 2);
  while (b.top < b.bottom && is_flat(view, (box){b.left, b.top, b.right, b.top + 1}, tolerance))
    b.top++;
  if (b.top == b.bottom) return false;
  while (is_flat(view, (box){b.left, b.bottom - 1, b.right, b.bottom}, tolerance)) b.bottom--;
  /* A row of margin keeps an upright stroke that fills the box from passing as flat. */
  int32_t above = max32(b.top - 1, 0), below = min32(b.bottom + 1, view->height);
  int32_t edge = b.left;
  while (b.left + 1 < b.right &&
         is_flat(view, (box){max32(b.left - 1, edge), above, b.left + 2, below}, tolerance))
    b.left++;
  edge = b.right;
  while (b.left + 1 < b.right &&
         is_flat(view, (box){b.right - 2, above, min32(b.right + 1, edge), below}, tolerance))
    b.right--;
  *ink = b;
  return true;
}

static ALWAYS_INLINE int32_t row_energy(const inkmote_view *view, bool plain, int32_t y,
                                        int32_t left, int32_t right, int32_t stride,
                                        int32_t reach) {
  int32_t energy = 0;
  for (int32_t x = left; x < right; x += stride) {
    int32_t change = grey_at(view, plain, x + reach, y) - grey_at(view, plain, x, y);
    energy += change * change;
  }
  return energy;
}

static void measure_edges(const inkmote_view *view, box area, edge_grid *grid) {
  int32_t width = area.right - area.left, height = area.bottom - area.top;
  int32_t reach = 1 + height / 48;
  int32_t stride = max32(reach, divide_up(width, INKMOTE_ZONES * SAMPLES_A_ZONE));
  grid->row_pixels = divide_up(height, ROWS);
  grid->rows = divide_up(height, grid->row_pixels);
  for (int32_t zone = 0; zone < INKMOTE_ZONES; zone++) {
    int32_t left = area.left + width * zone / INKMOTE_ZONES;
    int32_t right = min32(area.left + width * (zone + 1) / INKMOTE_ZONES, view->width - reach);
    for (int32_t row = 0; row < grid->rows; row++) {
      int32_t y = min32(area.top + row * grid->row_pixels + grid->row_pixels / 2, area.bottom - 1);
      grid->cells[zone][row] = is_plain(view)
                                   ? row_energy(view, true, y, left, right, stride, reach)
                                   : row_energy(view, false, y, left, right, stride, reach);
    }
  }
}

/* Adds up the zones as if the line fell by `drift` rows from end to end, and returns how sharp
 * the sum is. Rows wrap around, so that every drift sees the same total. */
static int64_t shear_profile(edge_grid *grid, int32_t drift) {
  int32_t rows = grid->rows;
  memset(grid->profile, 0, sizeof grid->profile);
  for (int32_t zone = 0; zone < INKMOTE_ZONES; zone++) {
    int32_t shift = (drift * (2 * zone + 1 - INKMOTE_ZONES) + INKMOTE_ZONES * (2 * rows + 1)) /
                    (2 * INKMOTE_ZONES) % rows;
    const int32_t *cells = grid->cells[zone];
    for (int32_t row = 0; row < rows - shift; row++) grid->profile[row] += cells[row + shift];
    for (int32_t row = 0; row < shift; row++) grid->profile[rows - shift + row] += cells[row];
  }
  int64_t sharpness = 0;
  for (int32_t row = 0; row < rows; row++)
    sharpness += (int64_t)grid->profile[row] * grid->profile[row];
  return sharpness;
}

static int32_t find_drift(edge_grid *grid, int32_t width) {
  int32_t limit = min32(grid->rows * 7 / 8, width / grid->row_pixels / 6);
  int32_t coarse = 1 + grid->rows / 12, best = 0;
  int64_t level = shear_profile(grid, 0), sharpest = level;
  for (int32_t step = coarse, reach = limit; step; reach = step - 1, step = step > 1) {
    int32_t centre = best;
    for (int32_t offset = -(reach / step * step); offset <= reach; offset += step) {
      if (offset == 0 || abs(centre + offset) > limit) continue;
      int64_t sharpness = shear_profile(grid, centre + offset);
      if (sharpness > sharpest) sharpest = sharpness, best = centre + offset;
    }
  }
  /* The shape of a short word can favour a slope by a little. */
  return sharpest - level > level / 40 ? best : 0;
}

/* Takes the noise floor off the profile, smooths a copy over the gaps in dotted print, and
 * returns that copy's peak. */
static int32_t clean_profile(edge_grid *grid) {
  int32_t rows = grid->rows, reach = 1 + rows / 40, floor = INT32_MAX, peak = 0;
  for (int32_t row = 0; row < rows; row++) {
    int32_t first = max32(row - reach, 0), last = min32(row + reach, rows - 1), sum = 0;
    for (int32_t near = first; near <= last; near++) sum += grid->profile[near];
    grid->smooth[row] = sum / (last - first + 1);
    floor = min32(floor, grid->smooth[row]);
    peak = max32(peak, grid->smooth[row]);
  }
  /* In a tight crop even the quietest row is text, not noise. */
  floor = min32(floor, peak / 3);
  for (int32_t row = 0; row < rows; row++) {
    grid->smooth[row] -= floor;
    grid->profile[row] = max32(grid->profile[row] - floor, 0);
  }
  return peak - floor;
}

/* Walks from `row` while the rows are strong, or while they are not. */
static int32_t skip(const edge_grid *grid, int32_t row, int32_t step, int32_t peak, bool strong) {
  while (row >= 0 && row < grid->rows && (grid->smooth[row] > peak / 4) == strong) row += step;
  return row;
}

/* The outermost strong row from one side, passing over a sliver of the neighbouring line: a run
 * near the image's edge, clear of the middle, with a real gap behind it. */
static int32_t outer_row(const edge_grid *grid, int32_t step, int32_t peak, int32_t margin_rows) {
  int32_t edge = step > 0 ? 0 : grid->rows - 1;
  int32_t start = skip(grid, edge, step, peak, false), end = skip(grid, start, step, peak, true);
  int32_t next = skip(grid, end, step, peak, false), next_end = skip(grid, next, step, peak, true);
  int32_t run = abs(end - start), gap = abs(next - end), next_run = abs(next_end - next);
  bool sliver = next_run > 0 && margin_rows + abs(start - edge) <= next_run * 2 / 3 &&
                abs(end - edge) * 20 <= grid->rows * 9 && gap * 5 >= next_run &&
                run * 4 <= next_run * 5;
  return sliver ? next : start;
}

/* Rows of ascenders or descenders beyond the core, in Q8. Sparse rows count in part, which keeps
 * the scale from jumping between lines of one typeface. */
static int32_t fringe(const edge_grid *grid, int32_t row, int32_t step, int32_t most,
                      int32_t peak) {
  int32_t full = max32(peak / 16, 1), total = 0, weight = 256;
  for (; most > 0 && row >= 0 && row < grid->rows; most--, row += step) {
    weight = min32(weight, (int32_t)((int64_t)min32(grid->profile[row], full) * 256 / full));
    total += weight;
  }
  return total;
}

/* The rows of the text, in Q8. */
static span find_text(edge_grid *grid, int32_t rows_above, int32_t rows_below) {
  int32_t peak = clean_profile(grid);
  int32_t top = outer_row(grid, 1, peak, rows_above), last = outer_row(grid, -1, peak, rows_below);
  if (top > last) return (span){0, grid->rows * 256};
  while (top < last && grid->profile[top] <= peak / 4) top++;
  while (top < last && grid->profile[last] <= peak / 4) last--;
  int32_t core = last + 1 - top;
  return (span){top * 256 - fringe(grid, top - 1, -1, core / 2, peak),
                (last + 1) * 256 + fringe(grid, last + 1, 1, core / 3, peak)};
}

/* Whether a run of rows that could be a line has strong edges in any zone. */
static bool has_other_ink(const edge_grid *grid, span text, int32_t drift) {
  int32_t top = text.top >> 8, bottom = (text.bottom + 255) >> 8, height = bottom - top, peak = 0;
  for (int32_t row = 0; row < grid->rows; row++) peak = max32(peak, grid->smooth[row]);
  for (int32_t zone = 0; zone < INKMOTE_ZONES; zone++) {
    int32_t shift = drift * (2 * zone + 1 - INKMOTE_ZONES) / (2 * INKMOTE_ZONES);
    for (int32_t row = 0, run = 0; row < grid->rows; row++) {
      bool outside = row - shift < top || row - shift >= bottom;
      run = outside && grid->cells[zone][row] > peak / (FAINT_INK * INKMOTE_ZONES) ? run + 1 : 0;
      if (run * 100 >= height * SMALLEST_OTHER_LINE && run * grid->row_pixels >= LEGIBLE_PIXELS)
        return true;
    }
  }
  return false;
}

/* Not if there is ink beside the text's rows, or a gap among them. */
static bool is_alone(const edge_grid *grid, span text, int32_t drift) {
  int32_t peak = 0, runs = 0;
  for (int32_t row = 0; row < grid->rows; row++) peak = max32(peak, grid->smooth[row]);
  for (int32_t row = max32(text.top >> 8, 0), run = 0; row < min32(text.bottom >> 8, grid->rows);
       row++) {
    run = grid->smooth[row] > peak / FAINT_INK ? run + grid->row_pixels : 0;
    runs += run >= LEGIBLE_PIXELS && run - grid->row_pixels < LEGIBLE_PIXELS;
  }
  return runs <= 1 && !has_other_ink(grid, text, drift);
}

static slanted_band find_band(const inkmote_view *view, box area, edge_grid *grid) {
  int32_t width = area.right - area.left;
  measure_edges(view, area, grid);
  int32_t drift = find_drift(grid, width), unit = grid->row_pixels;
  shear_profile(grid, drift);
  span text = find_text(grid, area.top / unit, (view->height - area.bottom) / unit);
  int32_t height = min32((text.bottom - text.top) * unit * 3 / 2, view->height * 320);
  height = max32(height, MIN_BAND_PIXELS * 256);
  int32_t middle = area.top * 256 + (text.top + text.bottom) * unit / 2;
  return (slanted_band){
      .left = area.left,
      .right = area.right,
      .top = middle - height / 2 - drift * unit * 128,
      .height = height,
      .slope = (int32_t)((int64_t)drift * unit * 65536 / width),
      .alone = is_alone(grid, text, drift),
  };
}

/* Large print keeps as much paper at its ends as small print does, once both are scaled. */
static void keep_paper(const inkmote_view *view, int32_t ink_rows, slanted_band *band) {
  int32_t paper = ink_rows / 40, before = min32(paper, band->left);
  band->left -= before;
  band->top -= (int32_t)((int64_t)band->slope * before >> 8);
  band->right = min32(band->right + paper, view->width);
}

bool inkmote_locate(const inkmote_view *view, void *scratch, inkmote_location *location) {
  box area = {0, 0, view->width, view->height};
  if (!trim_margins(view, &area)) return false;
  slanted_band found = find_band(view, area, scratch), *band = &found;
  /* A small line on a large, grainy ground was seen coarsely: look again, closer. */
  int32_t fall = (int32_t)((int64_t)band->slope * (area.right - area.left) >> 8);
  int32_t top = max32((band->top + min32(fall, 0) - band->height / 2) >> 8, area.top);
  int32_t bottom = min32((band->top + max32(fall, 0) + band->height * 3 / 2) >> 8, area.bottom);
  if (area.bottom - area.top > ROWS && top < bottom &&
      (bottom - top) * 2 < area.bottom - area.top) {
    area.top = top;
    area.bottom = bottom;
    bool was_alone = band->alone;
    *band = find_band(view, area, scratch);
    band->alone &= was_alone;
  }
  keep_paper(view, area.bottom - area.top, band);
  for (int32_t station = START; station <= END; station++) {
    int32_t run = (band->right - band->left) * station * (PIXEL / 2);
    inkmote_point corner = {band->left * PIXEL + run, band->top + scaled(run, band->slope, WHOLE)};
    location->band.top[station] = corner;
    location->band.bottom[station] = plus(corner, (inkmote_point){0, band->height});
  }
  location->alone = band->alone;
  inkmote_place_strip(view, &location->band);
  return true;
}
