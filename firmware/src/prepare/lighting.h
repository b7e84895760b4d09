#ifndef INKMOTE_LIGHTING_H
#define INKMOTE_LIGHTING_H

#include "view.h"

/* Fills in the plan's paper and contrast. `crop` is the view in which the line was found. */
void inkmote_measure_lighting(inkmote_plan *plan, const inkmote_settings *settings,
                              const inkmote_view *crop, void *scratch);

#endif
