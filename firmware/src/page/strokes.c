/* A stroke is where the grey bends along a row. That holds for either polarity, and not for
 * shading or for horizontal rules. */
#include <stdlib.h>
#include <string.h>

#include "sheet.h"

enum {
  MOST_CELLS = 1200000,
  LONGEST = 10000 /* cells a side */,
  TILE = 32 /* cells that share a threshold */,
  LEVELS = 256
};

static inkmote_sheet size_sheet(int32_t width, int32_t height) {
  inkmote_sheet sheet = {.cell = divide_up(max32(width, height), LONGEST)};
  while ((width / sheet.cell) * (height / sheet.cell) > MOST_CELLS) sheet.cell++;
  sheet.columns = divide_up(width, sheet.cell);
  sheet.rows = divide_up(height, sheet.cell);
  sheet.row_bytes = divide_up(sheet.columns, 16) * 2;
  sheet.span = max32(sheet.columns, sheet.rows) * 5 / 4 + 16 /* with room for the skew */;
  return sheet;
}

static size_t tile_count(const inkmote_sheet *sheet) {
  return (size_t)(divide_up(sheet->columns, TILE) * divide_up(sheet->rows, TILE));
}

size_t inkmote_page_bytes(int32_t width, int32_t height) {
  inkmote_sheet sheet =
      size_sheet(clamp32(width, 1, INKMOTE_MAX_SIDE), clamp32(height, 1, INKMOTE_MAX_SIDE));
  return (size_t)sheet.span * sizeof(uint16_t) + (size_t)(sheet.row_bytes * sheet.rows) +
         tile_count(&sheet);
}

/* The grey of each cell in a row. At least two rows of pixels go in, to calm the noise. */
static void average_row(const inkmote_view *view, const inkmote_sheet *sheet, int32_t row,
                        uint16_t *greys) {
  int32_t cell = sheet->cell, step = divide_up(cell, 4);
  int32_t top = row * cell, bottom = min32(top + max32(cell, 2), view->height);
  if (cell == 1) { /* any camera frame */
    const uint8_t *above = view_at(view, 0, top), *below = view_at(view, 0, bottom - 1);
    for (ptrdiff_t column = 0, at = 0; column < sheet->columns; column++, at += view->x_step)
      greys[column] =
          (uint16_t)((grey_of(above + at, view->format) + grey_of(below + at, view->format)) >> 1);
    return;
  }
  for (int32_t column = 0; column < sheet->columns; column++) {
    int32_t sum = 0, count = 0, right = min32((column + 1) * cell, view->width);
    for (int32_t y = top; y < bottom; y += step)
      for (int32_t x = column * cell; x < right; x += step, count++)
        sum += grey_of(view_at(view, x, y), view->format);
    greys[column] = (uint16_t)(sum / count);
  }
}

static void measure_row(const inkmote_view *view, const inkmote_sheet *sheet, int32_t row,
                        uint16_t *bends) {
  int32_t last = sheet->columns - 1;
  average_row(view, sheet, row, bends);
  int32_t earlier[STROKE_SPREAD] = {bends[0], bends[0]};
  for (int32_t column = 0; column <= last; column++) {
    int32_t grey = bends[column];
    bends[column] = (uint16_t)(abs(2 * grey - earlier[column & 1] -
                                   bends[min32(column + STROKE_SPREAD, last)]) /
                               2);
    earlier[column & 1] = grey;
  }
}

/* In eighths of a level, since noise is often no more than a level or two. */
static int32_t level_below(const uint32_t *histogram, uint32_t cells) {
  int32_t level = 0;
  for (; level < LEVELS - 1 && cells >= histogram[level]; level++) cells -= histogram[level];
  return 8 * level + (int32_t)(8 * cells / (histogram[level] + 1));
}

void inkmote_mark_strokes(const inkmote_view *view, void *scratch, inkmote_sheet *sheet) {
  *sheet = size_sheet(view->width, view->height);
  memset(scratch, 0, inkmote_page_bytes(view->width, view->height));
  sheet->counts = scratch;
  sheet->bits = (uint8_t *)(sheet->counts + sheet->span);
  uint32_t histogram[LEVELS] = {0}, cells = (uint32_t)(sheet->columns * sheet->rows);
  uint16_t *bends = sheet->counts;
  uint8_t *strongest = sheet->bits + sheet->row_bytes * sheet->rows;
  int32_t tiles_across = divide_up(sheet->columns, TILE);
  for (int32_t row = 0; row < sheet->rows; row++) {
    measure_row(view, sheet, row, bends);
    for (int32_t column = 0; column < sheet->columns; column++) {
      uint8_t *tile = strongest + row / TILE * tiles_across + column / TILE;
      *tile = (uint8_t)max32(*tile, bends[column]);
      histogram[bends[column]]++;
    }
  }
  /* Most cells are bare paper, so the median measures the noise. */
  int32_t noise = level_below(histogram, cells / 2) * 7 / 8 + 2;
  int32_t least = max32(noise, level_below(histogram, cells - cells / 500 - 1) / 56);
  /* Measured again, since a board has no room to keep a level for each cell. */
  for (int32_t row = 0; row < sheet->rows; row++) {
    measure_row(view, sheet, row, bends);
    for (int32_t column = 0; column < sheet->columns; column++)
      if (bends[column] > least &&
          bends[column] > strongest[row / TILE * tiles_across + column / TILE] / 4)
        sheet->bits[row * sheet->row_bytes + column / 8] |= (uint8_t)(1 << column % 8);
  }
}
