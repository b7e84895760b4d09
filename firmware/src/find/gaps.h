/* In small print, the network's cells are too coarse to see a narrow gutter. The pixels show it. */
#ifndef INKMOTE_GAPS_H
#define INKMOTE_GAPS_H

#include "candidates.h"

/* Parts long candidates where they cross blank paper, for as long as the list has room. */
void inkmote_split_at_gaps(const inkmote_view *view, inkmote_candidates *list);

#endif
