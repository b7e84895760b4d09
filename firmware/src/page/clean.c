/* Measures the page's type, and wipes what is too tall or too small to be part of it. */
#include "sheet.h"

enum { TALLEST = 255, LOWEST = 4 /* cells, for a line */, STRIP = 48, RULE_LINES = 5 };

/* The median height, by ink, of the runs of inked rows in strips too narrow to span columns. */
static int32_t typical_height(const inkmote_sheet *sheet) {
  inkmote_area whole = sheet->whole;
  uint32_t ink_by_height[TALLEST + 1] = {0}, total = 0;
  for (int32_t left = whole.left; left < whole.right; left += STRIP)
    for (int32_t v = whole.top, height = 0, ink = 0; v <= whole.bottom; v++) {
      int32_t row = inkmote_row_ink(sheet, left, left + STRIP, v);
      if (row > 1) {
        height++, ink += row;
        continue;
      }
      if (height >= LOWEST)
        ink_by_height[min32(height, TALLEST)] += (uint32_t)ink, total += (uint32_t)ink;
      height = ink = 0;
    }
  int32_t height = 0;
  for (uint32_t below = 0; below * 2 < total; below += ink_by_height[height]) height++;
  return height;
}

static void wipe(inkmote_sheet *sheet, inkmote_area area) {
  for (int32_t v = area.top; v < area.bottom; v++)
    for (int32_t u = area.left; u < area.right; u++) {
      int32_t index = sheet_index(sheet, u, v);
      if (index >= 0) sheet->bits[index >> 3] &= (uint8_t)~(1 << (index & 7));
    }
}

/* Frames, column rules and the paper's edge. A wipe takes the cells ahead too, since a rule
 * wanders, and goes a little past its ends. */
static void wipe_rules(inkmote_sheet *sheet) {
  inkmote_area whole = sheet->whole;
  for (int32_t u = whole.left; u < whole.right; u++)
    for (int32_t v = whole.top, run = 0; v <= whole.bottom; v++) {
      if (sheet_ink(sheet, u, v) || (run && sheet_ink(sheet, u + 1, v))) {
        run++;
        continue;
      }
      if (run > RULE_LINES * sheet->line_height)
        wipe(sheet,
             (inkmote_area){u - STROKE_SPREAD, v - run - 2, u + 3 * STROKE_SPREAD + 1, v + 2});
      run = 0;
    }
}

static int32_t ink_in(const inkmote_sheet *sheet, inkmote_area area, int32_t enough) {
  int32_t ink = 0;
  for (int32_t v = area.top; v < area.bottom && ink < enough; v++)
    ink += inkmote_row_ink(sheet, area.left, area.right, v);
  return ink;
}

/* Dots, accents and stops have a letter near them. Dirt and noise have none. */
static void wipe_specks(inkmote_sheet *sheet) {
  inkmote_area whole = sheet->whole;
  int32_t side = divide_up(sheet->line_height, 2), reach = 3 * side / 2,
          letter = 2 * sheet->line_height + 4;
  for (int32_t top = whole.top; top < whole.bottom; top += side)
    for (int32_t left = whole.left; left < whole.right; left += side) {
      inkmote_area tile = {left, top, left + side, top + side};
      inkmote_area around = {left - reach, top - reach, tile.right + reach, tile.bottom + reach};
      if (ink_in(sheet, tile, 1) && ink_in(sheet, around, letter) < letter) wipe(sheet, tile);
    }
}

void inkmote_clean_sheet(inkmote_sheet *sheet) {
  sheet->line_height = typical_height(sheet);
  if (sheet->line_height == 0) return;
  wipe_rules(sheet);
  wipe_specks(sheet);
}
