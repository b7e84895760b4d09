#include "view.h"

enum { MAX_SLOPE = 1 << 14 };

static bool is_valid(const inkmote_image *image) {
  return image->pixels && (unsigned)image->format <= INKMOTE_YUYV && image->width > 0 &&
         image->width <= INKMOTE_MAX_SIDE && image->height > 0 &&
         image->height <= INKMOTE_MAX_SIDE &&
         image->stride >= image->width * pixel_bytes(image->format);
}

inkmote_status inkmote_crop(inkmote_image *image, int32_t x, int32_t y, int32_t width,
                            int32_t height) {
  if (!is_valid(image) || x < 0 || y < 0 || width <= 0 || height <= 0 || width > image->width - x ||
      height > image->height - y)
    return INKMOTE_BAD_IMAGE;
  image->pixels += (ptrdiff_t)y * image->stride + x * pixel_bytes(image->format);
  image->width = width;
  image->height = height;
  return INKMOTE_OK;
}

inkmote_status inkmote_view_of(const inkmote_image *image, bool mirrored, inkmote_view *view) {
  if (!is_valid(image)) return INKMOTE_BAD_IMAGE;
  *view = (inkmote_view){
      .origin = image->pixels,
      .x_step = pixel_bytes(image->format),
      .y_step = image->stride,
      .width = image->width,
      .height = image->height,
      .format = image->format == INKMOTE_YUYV ? INKMOTE_GREY : image->format,
  };
  if (mirrored) {
    view->origin = view_at(view, view->width - 1, 0);
    view->x_step = -view->x_step;
  }
  return INKMOTE_OK;
}

inkmote_status inkmote_view_of_line(const inkmote_view *page, const inkmote_line *line,
                                    inkmote_view *strip) {
  if (line->x < 0 || line->width < 1 || line->width > page->width - line->x || line->rows < 1 ||
      line->rows > INKMOTE_MAX_SIDE || line->top < -INKMOTE_MAX_SIDE ||
      line->top > 2 * INKMOTE_MAX_SIDE || line->slope < -MAX_SLOPE || line->slope > MAX_SLOPE)
    return INKMOTE_BAD_IMAGE;
  bool mirrored = page->x_step < 0;
  *strip = *page;
  strip->origin = view_at(page, mirrored ? page->width - line->x - line->width : line->x, 0);
  strip->width = line->width;
  strip->height = line->rows;
  strip->top = line->top + (mirrored ? line->width * line->slope >> 16 : 0);
  strip->slope = mirrored ? -line->slope : line->slope;
  strip->image_height = page->height;
  return INKMOTE_OK;
}
