#ifndef INKMOTE_LIGHTING_H
#define INKMOTE_LIGHTING_H

#include "prepare.h"

/* Fills in the plan's ink, paper and contrast. `crop` is the view in which the line was found. */
void inkmote_measure_lighting(inkmote_plan *plan, bool has_bezel, const inkmote_view *crop,
                              void *scratch);

#endif
