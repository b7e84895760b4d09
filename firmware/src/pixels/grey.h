/* A pixel's grey, for inner loops. */
#ifndef INKMOTE_GREY_H
#define INKMOTE_GREY_H

#include "strip.h"
#include "view.h"

static inline int32_t pixel_bytes(inkmote_format format) { return format == INKMOTE_GREY ? 1 : 2; }

/* Called with a constant format, it compiles to that case alone. */
static ALWAYS_INLINE int32_t grey_in(const inkmote_image *image, inkmote_format format, int32_t x,
                                     int32_t y) {
  const uint8_t *pixel = image->pixels + (ptrdiff_t)y * image->stride + x * pixel_bytes(format);
  if (format == INKMOTE_GREY || format == INKMOTE_YUYV) return *pixel;
  int32_t rgb = format == INKMOTE_RGB565 ? pixel[0] | pixel[1] << 8 : pixel[1] | pixel[0] << 8;
  return ((rgb >> 11) * 630 + (rgb >> 5 & 63) * 608 + (rgb & 31) * 240 + 128) >> 8;
}

/* Outside the image, its edge repeats. */
static inline int32_t nearest_grey(const inkmote_image *image, int32_t x, int32_t y) {
  return grey_in(image, image->format, clamp32(x, 0, image->width - 1),
                 clamp32(y, 0, image->height - 1));
}

static inline bool is_plain(const inkmote_view *view) {
  return view->image.format == INKMOTE_GREY && !view->warped;
}

/* `plain` is is_plain(view), as a constant. */
static ALWAYS_INLINE int32_t grey_at(const inkmote_view *view, bool plain, int32_t x, int32_t y) {
  return plain ? grey_in(&view->image, INKMOTE_GREY, x, y) : inkmote_view_grey(view, x, y);
}

#endif
