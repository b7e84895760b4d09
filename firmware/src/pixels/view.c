#include "grey.h"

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

static int32_t whole_pixels(int32_t length) {
  return clamp32((length + PIXEL / 2) / PIXEL, 1, INKMOTE_MAX_SIDE);
}

inkmote_status inkmote_view_of(const inkmote_image *image, const inkmote_strip *region,
                               inkmote_view *view) {
  if (!is_valid(image)) return INKMOTE_BAD_IMAGE;
  if (region)
    *view = (inkmote_view){*image, whole_pixels(inkmote_strip_length(region)),
                           whole_pixels(inkmote_strip_height(region)), true, *region};
  else
    *view = (inkmote_view){*image, image->width, image->height, false,
                           inkmote_upright_strip(image->width, image->height)};
  return INKMOTE_OK;
}

bool inkmote_is_near(const inkmote_image *image, const inkmote_strip *strip) {
  int32_t reach = min32(max32(image->width, image->height) + 64, INKMOTE_MAX_SIDE / 4) * PIXEL;
  inkmote_point low = {INT32_MAX, INT32_MAX}, high = {INT32_MIN, INT32_MIN};
  for (int32_t index = 0; index < 6; index++) {
    inkmote_point at = index < 3 ? strip->top[index] : strip->bottom[index - 3];
    low = (inkmote_point){min32(low.x, at.x), min32(low.y, at.y)};
    high = (inkmote_point){max32(high.x, at.x), max32(high.y, at.y)};
  }
  int32_t right = image->width * PIXEL, bottom = image->height * PIXEL;
  return low.x >= -reach && low.y >= -reach && high.x <= right + reach &&
         high.y <= bottom + reach && high.x > 0 && high.y > 0 && low.x < right && low.y < bottom;
}

int32_t inkmote_view_grey(const inkmote_view *view, int32_t x, int32_t y) {
  if (!view->warped) return grey_in(&view->image, view->image.format, x, y);
  uint32_t across = (uint32_t)(2 * x + 1) * (WHOLE / 2) / (uint32_t)view->width;
  uint32_t down = (uint32_t)(2 * y + 1) * (WHOLE / 2) / (uint32_t)view->height;
  inkmote_point point = inkmote_in_strip(&view->region, (int32_t)across, (int32_t)down);
  return nearest_grey(&view->image, point.x >> 8, point.y >> 8);
}

static void place_point(const inkmote_view *view, inkmote_point *point) {
  *point = inkmote_in_strip(&view->region, scaled(point->x, WHOLE / PIXEL, view->width),
                            scaled(point->y, WHOLE / PIXEL, view->height));
}

void inkmote_place_strip(const inkmote_view *view, inkmote_strip *strip) {
  for (int32_t station = START; view->warped && station <= END; station++) {
    place_point(view, strip->top + station);
    place_point(view, strip->bottom + station);
  }
}
