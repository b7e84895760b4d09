/* Reading pixels of any format as grey, from a whole image or through a region of it. */
#ifndef INKMOTE_VIEW_H
#define INKMOTE_VIEW_H

#include "../inkmote.h"

typedef struct {
  inkmote_image image;
  int32_t width;
  int32_t height;
  bool warped; /* then it shows `region` as an upright rectangle */
  inkmote_strip region;
} inkmote_view;

/* `region` is NULL for the whole image. */
inkmote_status inkmote_view_of(const inkmote_image *image, const inkmote_strip *region,
                               inkmote_view *view);

/* Whether a strip's box meets the image, and reaches no farther beyond it than its size. */
bool inkmote_is_near(const inkmote_image *image, const inkmote_strip *strip);

int32_t inkmote_view_grey(const inkmote_view *view, int32_t x, int32_t y);

/* From the view's coordinates to the image's. */
void inkmote_place_strip(const inkmote_view *view, inkmote_strip *strip);

#endif
