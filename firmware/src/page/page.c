/* Reading order. Rows of text that share a gutter are a block, read a column at a time. */
#include "page.h"

#include <string.h>

#include "rows.h"

enum { DEEPEST = 12 /* nested columns */, COLUMN_WIDTH = 6 /* line heights, at least */ };

typedef struct {
  int32_t left, width;
} gutter;

typedef struct {
  inkmote_area first_column; /* to the block's foot */
  int32_t gutter_width;      /* 0 if there is no block */
} block;

/* The next run of inked rows from `top`; empty at the end of the area. */
static inkmote_area next_band(const inkmote_sheet *sheet, inkmote_area area, int32_t top) {
  int32_t specks = 1 + (area.right - area.left) / 200;
  while (top < area.bottom && inkmote_row_ink(sheet, area.left, area.right, top) <= specks) top++;
  int32_t bottom = top;
  while (bottom < area.bottom && inkmote_row_ink(sheet, area.left, area.right, bottom) > specks)
    bottom++;
  return (inkmote_area){area.left, top, area.right, bottom};
}

/* The first gutter with a column of text on either side, if any. Narrower things,
 * such as prices, belong to their rows. */
static gutter find_gutter(const inkmote_sheet *sheet, const uint16_t *used, int32_t width,
                          int32_t least) {
  int32_t first = 0, end = width, column = COLUMN_WIDTH * sheet->line_height;
  while (first < end && !used[first]) first++;
  while (first < end && !used[end - 1]) end--;
  for (int32_t u = first, gap = 0; u < end; gap = used[u++] ? 0 : gap + 1)
    if (used[u] && gap && gap + 2 * STROKE_SPREAD >= least && u - gap - first >= column &&
        end - u >= column)
      return (gutter){u - gap, gap};
  return (gutter){0, 0};
}

/* The columns that start with the area's first band. */
static block find_block(const inkmote_sheet *sheet, inkmote_area area) {
  int32_t width = area.right - area.left, line = sheet->line_height;
  uint16_t *used = sheet->counts;
  memset(used, 0, (size_t)width * sizeof *used);
  inkmote_area band = next_band(sheet, area, area.top);
  block found = {0};
  for (int32_t top = band.top, bottom = top;
       band.top < band.bottom && band.top - bottom <= 3 * line;
       band = next_band(sheet, area, bottom)) {
    bottom = band.bottom;
    for (int32_t u = 0; u < width; u++)
      if (!used[u])
        used[u] = sheet_column_ink(sheet, area.left + u, band.top, bottom) >
                  1 + (bottom - band.top) / (4 * line);
    /* Down a long block, a little error in the skew eats into the gutter. */
    bool is_long = found.gutter_width && band.top - top > 8 * line;
    gutter gap = find_gutter(sheet, used, width, line);
    if (!gap.width && is_long) gap = find_gutter(sheet, used, width, 3 * line / 5);
    if (!gap.width && (found.gutter_width || bottom - top > 12 * line)) break;
    /* It takes three lines, and over so few, spaces between words can line up by chance. */
    bool wide = 4 * gap.width >= 7 * line;
    if (gap.width && 2 * (bottom - top) >= (wide ? 7 : 15) * line)
      found = (block){{area.left, top, area.left + gap.left + gap.width / 2, bottom}, gap.width};
  }
  return found;
}

/* A heading may stand wholly over a later column, or have a space just over the gutter. */
static bool is_heading(const inkmote_sheet *sheet, inkmote_area area, inkmote_area band,
                       block below) {
  int32_t ink = 0, height = band.bottom - band.top, line = sheet->line_height;
  for (int32_t v = band.top; !ink && v < band.top + max32(height, line); v++)
    ink = inkmote_row_ink(sheet, area.left, below.first_column.right, v);
  if (!ink) return true;
  area.top = band.bottom;
  return 10 * height > 11 * line && height <= 3 * line && below.gutter_width <= height &&
         2 * find_block(sheet, area).gutter_width > 3 * below.gutter_width;
}

static void split(line_list *list, inkmote_area area, int32_t depth) {
  const inkmote_sheet *sheet = list->sheet;
  inkmote_area plain = area;
  for (inkmote_area band;
       depth < DEEPEST && (band = next_band(sheet, area, area.top)).top < area.bottom;) {
    block columns = find_block(sheet, area);
    if (!columns.gutter_width || is_heading(sheet, area, band, columns)) {
      area.top = band.bottom;
      continue;
    }
    inkmote_area first = columns.first_column;
    plain.bottom = first.top;
    inkmote_list_lines(list, plain);
    split(list, first, depth + 1);
    split(list, (inkmote_area){first.right, first.top, area.right, first.bottom}, depth + 1);
    plain.top = area.top = first.bottom;
  }
  plain.bottom = area.bottom;
  inkmote_list_lines(list, plain);
}

inkmote_status inkmote_split_page(const inkmote_image *page, bool mirrored, void *scratch,
                                  inkmote_line *lines, int32_t capacity, int32_t *count) {
  inkmote_view view;
  inkmote_sheet sheet;
  *count = 0;
  inkmote_status status = inkmote_view_of(page, mirrored, &view);
  if (status != INKMOTE_OK) return status;
  inkmote_mark_strokes(&view, scratch, &sheet);
  inkmote_level_sheet(&sheet);
  inkmote_clean_sheet(&sheet);
  line_list list = {&view, &sheet, lines, capacity, 0};
  if (sheet.line_height) split(&list, sheet.whole, 0);
  *count = list.count;
  return list.count > capacity ? INKMOTE_TOO_MANY_LINES : INKMOTE_OK;
}
