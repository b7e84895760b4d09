#include "sample.h"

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

/* Running sums of the filtered rows; rows outside the view repeat its edge. It is inlined with
 * constants, so that the usual cases test neither the format nor the filter's width. */
static ALWAYS_INLINE void sum_rows(const inkmote_view *view, const row_filter *filter, int32_t y,
                                   int32_t rows, inkmote_format format, int32_t inner,
                                   int32_t *restrict sums) {
  const uint8_t *pixel = view_at(view, filter->x, clamp32(y, 0, view->height - 1));
  ptrdiff_t last = (filter->inner + 1) * view->x_step;
  int32_t total = *sums++ = 0;
  for (const int32_t *end = sums + rows; sums < end; y++) {
    int32_t sum = grey_of(pixel, format) * filter->first_weight +
                  grey_of(pixel + last, format) * filter->last_weight;
    for (int32_t i = 1; i <= inner; i++) sum += grey_of(pixel + i * view->x_step, format) * 256;
    *sums++ = total += sum * filter->reciprocal >> 16;
    if ((uint32_t)y < (uint32_t)view->height - 1) pixel += view->y_step;
  }
}

row_range inkmote_sample_column(const inkmote_plan *plan, int32_t column, int16_t *greys) {
  const inkmote_view view = plan->view;
  int32_t scale = plan->scale, box = max32(scale >> 8, 256);
  int32_t centre = (int32_t)((int64_t)plan->column_scale * (2 * column + 1) >> 9);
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
  const row_filter filter = make_filter(&view, centre, max32(plan->column_scale >> 8, 256));
  if (view.format == INKMOTE_GREY && filter.inner <= 0)
    sum_rows(&view, &filter, first_y, rows, INKMOTE_GREY, 0, sums);
  else if (view.format == INKMOTE_GREY)
    sum_rows(&view, &filter, first_y, rows, INKMOTE_GREY, filter.inner, sums);
  else
    sum_rows(&view, &filter, first_y, rows, view.format, filter.inner, sums);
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
