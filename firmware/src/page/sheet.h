/* A page as one bit for each cell of pixels, set where there are strokes.
 *
 * Layout works in level coordinates (u, v), which two shears map onto the cells. */
#ifndef INKMOTE_SHEET_H
#define INKMOTE_SHEET_H

#include "../prepare/view.h"

enum { STROKE_SPREAD = 2 }; /* cells by which a stroke's mark is wider, on either side */

typedef struct {
  int32_t left, top, right, bottom;
} inkmote_area;

typedef struct {
  int32_t cell; /* pixels a side */
  int32_t columns;
  int32_t rows;
  int32_t row_bytes;
  int32_t slope;       /* Q16 */
  int32_t line_height; /* typical, in cells; 0 on an empty page */
  inkmote_area whole;  /* in level coordinates */
  uint8_t *bits;
  uint16_t *counts; /* `span` of them: scratch for a row's or a column's worth */
  int32_t span;
} inkmote_sheet;

/* The steps that make a sheet, in their order. */
void inkmote_mark_strokes(const inkmote_view *view, void *scratch, inkmote_sheet *sheet);
void inkmote_level_sheet(inkmote_sheet *sheet);
void inkmote_clean_sheet(inkmote_sheet *sheet);

/* Of 16. */
static inline int32_t count_bits(uint32_t bits) {
  bits -= bits >> 1 & 0x5555;
  bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
  bits = (bits + (bits >> 4)) & 0x0F0F;
  return (int32_t)((bits + (bits >> 8)) & 31);
}

static inline int32_t sheet_shear(const inkmote_sheet *sheet, int32_t along) {
  return along * sheet->slope >> 16;
}

/* The cell's index among the bits, or -1 outside the page. */
static inline int32_t sheet_index(const inkmote_sheet *sheet, int32_t u, int32_t v) {
  int32_t x = u - sheet_shear(sheet, v), y = v + sheet_shear(sheet, x);
  bool inside = (uint32_t)x < (uint32_t)sheet->columns && (uint32_t)y < (uint32_t)sheet->rows;
  return inside ? y * sheet->row_bytes * 8 + x : -1;
}

static inline int32_t sheet_ink(const inkmote_sheet *sheet, int32_t u, int32_t v) {
  int32_t index = sheet_index(sheet, u, v);
  return index >= 0 && sheet->bits[index >> 3] >> (index & 7) & 1;
}

int32_t inkmote_row_ink(const inkmote_sheet *sheet, int32_t left, int32_t right, int32_t v);

static inline int32_t sheet_column_ink(const inkmote_sheet *sheet, int32_t u, int32_t top,
                                       int32_t bottom) {
  int32_t ink = 0;
  for (int32_t v = top; v < bottom; v++) ink += sheet_ink(sheet, u, v);
  return ink;
}

#endif
