#include "rows.h"

enum { LOWEST = 4 /* cells */ };

/* Rows between two valleys of the column's profile. */
typedef struct {
  int32_t top, bottom, peak;
} piece;

static int32_t height_of(piece rows) { return rows.bottom - rows.top; }

/* A piece ends at a bare row, or at a deep valley where descenders meet the next ascenders. */
static piece next_piece(const uint16_t *profile, int32_t top, int32_t end) {
  while (top < end && !profile[top]) top++;
  piece rows = {top, top, 0};
  int32_t valley = top;
  for (; rows.bottom < end && profile[rows.bottom]; rows.bottom++) {
    int32_t ink = profile[rows.bottom];
    if (4 * profile[valley] < min32(rows.peak, ink)) return (piece){top, valley + 1, rows.peak};
    if (ink > rows.peak || ink <= profile[valley]) valley = rows.bottom;
    rows.peak = max32(rows.peak, ink);
  }
  return rows;
}

/* Dots and accents form a band of their own: low, sparse and close to their letters. */
static bool marks_of(piece marks, piece line, int32_t gap) {
  bool low = 2 * height_of(marks) <= height_of(line) + 2,
       very_low = 7 * height_of(marks) <= 2 * height_of(line);
  return (very_low || (low && 5 * marks.peak <= 3 * line.peak)) && 5 * gap <= 2 * height_of(line);
}

static void add_line(line_list *list, inkmote_area area) {
  const inkmote_sheet *sheet = list->sheet;
  const inkmote_view *view = list->view;
  int32_t height = area.bottom - area.top, left = area.left, right = area.right, cell = sheet->cell;
  if (height < max32(LOWEST, sheet->line_height / 3)) return;
  while (!sheet_column_ink(sheet, left, area.top, area.bottom)) left++;
  while (!sheet_column_ink(sheet, right - 1, area.top, area.bottom)) right--;
  /* Faint stops and dashes at the ends may have left no mark. */
  int32_t shift = sheet_shear(sheet, (area.top + area.bottom) / 2), side = height / 2,
          margin = 1 + height / 4;
  left = clamp32((max32(left - side, area.left) - shift) * cell, 0, view->width - 1);
  right = clamp32((min32(right + side, area.right) - shift) * cell, left + 1, view->width);
  inkmote_line line = {.x = left, .width = right - left, .slope = sheet->slope};
  line.top = (area.top - margin) * cell + sheet_shear(sheet, left);
  line.rows = min32((height + 2 * margin) * cell, INKMOTE_MAX_SIDE);
  int32_t fall = sheet_shear(sheet, line.width);
  line.y = clamp32(line.top + min32(fall, 0), 0, view->height - 1);
  line.height = clamp32(line.top + line.rows + max32(fall, 0), line.y + 1, view->height) - line.y;
  if (view->x_step < 0) {
    line.x = view->width - right;
    line.top += fall;
    line.slope = -line.slope;
  }
  if (list->count < list->capacity) list->lines[list->count] = line;
  list->count++;
}

void inkmote_list_lines(line_list *list, inkmote_area column) {
  uint16_t *profile = list->sheet->counts;
  int32_t end = column.bottom - column.top;
  for (int32_t row = 0; row < end; row++)
    profile[row] =
        (uint16_t)inkmote_row_ink(list->sheet, column.left, column.right, column.top + row);
  piece line = next_piece(profile, 0, end);
  while (line.top < end) {
    piece next = next_piece(profile, line.bottom, end),
          after = next_piece(profile, next.bottom, end);
    int32_t gap = next.top - line.bottom, next_gap = after.top - next.bottom;
    bool nearer_after = after.top < end && next_gap < gap && marks_of(next, after, next_gap);
    if (next.top < end &&
        (marks_of(line, next, gap) || (marks_of(next, line, gap) && !nearer_after))) {
      line = (piece){line.top, next.bottom, max32(line.peak, next.peak)};
      continue;
    }
    add_line(list, (inkmote_area){column.left, column.top + line.top, column.right,
                                  column.top + line.bottom});
    line = next;
  }
}
