/* A prepared line's way through the network. inkmote.h has its public half. */
#ifndef INKMOTE_STREAM_H
#define INKMOTE_STREAM_H

#include "../prepare/prepare.h"

#define INKMOTE_WINDOW_FRAMES 384 /* the most that the LSTM sees at once */
#define INKMOTE_OVERLAP_FRAMES 48

/* The frames that a line of `columns` makes. */
int32_t inkmote_frame_count(int32_t columns, int32_t stride);

/* The columns of paper that the network sees before a line's first. */
int32_t inkmote_lead_columns(int32_t stride, int32_t halo);

/* Prepares, feeds and finishes a line. */
inkmote_status inkmote_read_plan(inkmote_reader *reader, const inkmote_plan *plan,
                                 inkmote_result *result);

#endif
