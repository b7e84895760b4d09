/* The steps of inkmote_read_fields(). */
#ifndef INKMOTE_FIELD_STEPS_H
#define INKMOTE_FIELD_STEPS_H

#include "../inkmote_fields.h"

/* A turn about the picture's middle, and then a shift. */
typedef struct {
  bool found;
  int32_t sine;        /* in 1/65536 */
  inkmote_point shift; /* in 1/256 pixel */
} inkmote_motion;

/* How the frame has moved against the reference. Without one, it has not. */
inkmote_status inkmote_align(inkmote_reader *reader, const inkmote_image *frame,
                             const inkmote_reference *reference, inkmote_motion *motion);

/* In whole pixels. */
inkmote_point inkmote_follow(const inkmote_image *frame, const inkmote_motion *motion,
                             inkmote_point point);

/* Sets the value's text, confidence and status. */
inkmote_status inkmote_read_field(inkmote_reader *reader, const inkmote_image *frame,
                                  const inkmote_field *field, const inkmote_motion *motion,
                                  inkmote_value *value);

/* Holds a text that was read to the field's rules and its history, and sets the rest. */
void inkmote_accept_or_refuse(const inkmote_field *field, uint32_t seconds,
                              inkmote_field_state *state, inkmote_value *value);

#endif
