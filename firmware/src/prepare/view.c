#include "view.h"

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
