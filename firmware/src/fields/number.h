/* A field's text as an exact decimal. */
#ifndef INKMOTE_NUMBER_H
#define INKMOTE_NUMBER_H

#include "../inkmote_fields.h"

typedef struct {
  bool fits; /* in millionths; the rest is set only then */
  int64_t millionths;
  int64_t last_digit; /* what a step of it is worth */
  int64_t rollover;   /* where a counter with so many digits starts again */
} inkmote_number;

/* False if the text is no number. Else writes it to `decimal`, with no leading zeros. */
bool inkmote_parse_number(const char *text, int32_t decimals, char *decimal,
                          inkmote_number *number);

#endif
