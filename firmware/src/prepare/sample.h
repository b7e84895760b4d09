#ifndef INKMOTE_SAMPLE_H
#define INKMOTE_SAMPLE_H

#include "prepare.h"

typedef struct {
  int32_t first, end;
} row_range;

/* Averages one column of the plan's strip into Q4 greys. Returns the rows that lie inside the
 * image; the others repeat its edge. */
row_range inkmote_sample_column(const inkmote_plan *plan, int32_t column, int32_t *greys);

#endif
