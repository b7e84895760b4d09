/* The page's skew is the shear that piles its strokes into the sharpest rows. */
#include <stdlib.h>
#include <string.h>

#include "sheet.h"

enum {
  STEEPEST = 7000 /* Q16: a little over 6 degrees */,
  COARSE_STEP = 500,
  STRIP = 16,
  SLAB = 12 * STRIP
};

static int64_t slab_sharpness(const inkmote_sheet *sheet, int32_t left, int32_t slope) {
  int32_t reach = (min32(sheet->columns, SLAB) + STRIP) * STEEPEST / 65536 + 2;
  uint16_t *profile = sheet->counts;
  memset(profile, 0, (size_t)(sheet->rows + 2 * reach) * sizeof *profile);
  for (int32_t x = left; x < min32(left + SLAB, sheet->columns); x += STRIP) {
    uint16_t *sums =
        profile + reach - (((x - left + STRIP / 2) * slope + (left * slope & 65535)) >> 16);
    const uint8_t *bits = sheet->bits + x / 8;
    for (int32_t y = 0; y < sheet->rows; y++, bits += sheet->row_bytes) {
      uint32_t strip = bits[0] | (uint32_t)bits[1] << 8;
      if (strip) sums[y] += (uint16_t)count_bits(strip);
    }
  }
  int64_t total = 0;
  for (int32_t v = 0; v < sheet->rows + 2 * reach; v++) total += (int32_t)profile[v] * profile[v];
  return total;
}

/* Slab by slab: across the whole page, a false slope can line one column up with the next. */
static int64_t sharpness(const inkmote_sheet *sheet, int32_t slope) {
  int64_t total = 0;
  for (int32_t left = 0; left < sheet->columns; left += SLAB)
    total += slab_sharpness(sheet, left, slope);
  return total;
}

void inkmote_level_sheet(inkmote_sheet *sheet) {
  int64_t sharpest = sharpness(sheet, 0);
  for (int32_t step = COARSE_STEP, reach = STEEPEST; step * sheet->columns > 8192;
       reach = step, step /= 4)
    for (int32_t centre = sheet->slope, slope = centre - reach; slope <= centre + reach;
         slope += step) {
      int64_t sharp = abs(slope) <= STEEPEST ? sharpness(sheet, slope) : 0;
      if (sharp > sharpest) sharpest = sharp, sheet->slope = slope;
    }
  int32_t fall = sheet_shear(sheet, sheet->columns);
  inkmote_area *whole = &sheet->whole;
  whole->top = -max32(fall, 0);
  whole->bottom = sheet->rows - min32(fall, 0);
  int32_t at_top = sheet_shear(sheet, whole->top), at_bottom = sheet_shear(sheet, whole->bottom);
  whole->left = min32(at_top, at_bottom);
  whole->right = sheet->columns + max32(at_top, at_bottom);
}
