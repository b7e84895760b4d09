#include "sheet.h"

#include <stdlib.h>

static int32_t ink_between(const uint8_t *row, int32_t x, int32_t end) {
  int32_t ink = 0, last = (end - 1) / 8;
  uint32_t bits = row[x / 8] & 0xFFu << x % 8;
  for (int32_t byte = x / 8; byte < last; bits = row[++byte])
    if (bits) ink += count_bits(bits);
  return ink + count_bits(bits & 0xFFu >> (7 - (end - 1) % 8));
}

/* A level row steps from one row of cells to the next, so it is counted a step at a time. */
int32_t inkmote_row_ink(const inkmote_sheet *sheet, int32_t left, int32_t right, int32_t v) {
  int32_t shift = sheet_shear(sheet, v), end = min32(right - shift, sheet->columns), ink = 0;
  for (int32_t x = max32(left - shift, 0), next; x < end; x = next) {
    int32_t y = v + sheet_shear(sheet, x), fraction = x * sheet->slope & 65535;
    int32_t to_go = sheet->slope > 0 ? 65535 - fraction : fraction;
    next = sheet->slope ? min32(x + 1 + to_go / abs(sheet->slope), end) : end;
    if ((uint32_t)y < (uint32_t)sheet->rows)
      ink += ink_between(sheet->bits + y * sheet->row_bytes, x, next);
  }
  return ink;
}
