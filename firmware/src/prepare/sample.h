#ifndef INKMOTE_SAMPLE_H
#define INKMOTE_SAMPLE_H

#include "view.h"

enum { MAX_SCALE = 4 }; /* view pixels a prepared pixel, exclusive */

typedef struct {
  int32_t first, end;
} row_range;

/* Area-averages one column into Q4 greys; a box of at least one pixel makes enlarging bilinear.
 * Returns the rows that lie inside the image. The others are not written. */
row_range inkmote_sample_column(const inkmote_plan *plan, int32_t column, int16_t *greys);

#endif
