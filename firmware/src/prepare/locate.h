/* Finds the slanted band of an image that holds its line of text. */
#ifndef INKMOTE_LOCATE_H
#define INKMOTE_LOCATE_H

#include "view.h"

typedef struct {
  int32_t left;
  int32_t right;
  int32_t top;    /* at `left`, Q8; may lie outside the image */
  int32_t height; /* Q8, with room for accents and descenders */
  int32_t slope;  /* Q16 */
} inkmote_band;

/* False if the image is flat. */
bool inkmote_locate(const inkmote_view *view, void *scratch, inkmote_band *band);

#endif
