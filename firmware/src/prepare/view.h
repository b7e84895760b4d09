/* Reading pixels of any format as grey. */
#ifndef INKMOTE_VIEW_H
#define INKMOTE_VIEW_H

#include "../numbers.h"
#include "prepare.h"

static inline int32_t pixel_bytes(inkmote_format format) { return format == INKMOTE_GREY ? 1 : 2; }

static inline const uint8_t *view_at(const inkmote_view *view, int32_t x, int32_t y) {
  return view->origin + x * view->x_step + y * view->y_step;
}

/* A view of YUYV is a grey view with a step of two, so only RGB565 needs converting. */
static inline int32_t grey_of(const uint8_t *pixel, inkmote_format format) {
  if (format == INKMOTE_GREY) return *pixel;
  int32_t rgb = format == INKMOTE_RGB565 ? pixel[0] | pixel[1] << 8 : pixel[1] | pixel[0] << 8;
  return ((rgb >> 11) * 630 + (rgb >> 5 & 63) * 608 + (rgb & 31) * 240 + 128) >> 8;
}

static inline int32_t view_grey(const inkmote_view *view, int32_t x, int32_t y) {
  if (view->image_height)
    y = clamp32(view->top + y + (x * view->slope >> 16), 0, view->image_height - 1);
  return grey_of(view_at(view, x, y), view->format);
}

/* Whether the bytes at view_at() are the greys, which lets an inner loop skip view_grey(). */
static inline bool view_is_plain(const inkmote_view *view) {
  return view->format == INKMOTE_GREY && !view->image_height;
}

inkmote_status inkmote_view_of(const inkmote_image *image, bool mirrored, inkmote_view *view);

/* The strip of a page's view that holds a line. */
inkmote_status inkmote_view_of_line(const inkmote_view *page, const inkmote_line *line,
                                    inkmote_view *strip);

#endif
