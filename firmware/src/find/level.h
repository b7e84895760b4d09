/* The finder's input: one level of a pyramid, row by row, with its local contrast evened out. */
#ifndef INKMOTE_LEVEL_H
#define INKMOTE_LEVEL_H

#include "../network/cells.h"
#include "../pixels/view.h"

#define INKMOTE_LEVEL_SPREAD 32 /* the value of a pixel that is one deviation above the mean */

typedef struct {
  const inkmote_view *view;
  int32_t
      number; /* level 0 has two thirds of the view's size, and each next one half of the last */
  bool transposed; /* its rows are the view's columns */
  int32_t width;
  int32_t height;
  int32_t next_row;
  void *memory;
} inkmote_level;

/* A side of the view, in a level's pixels. */
int32_t inkmote_level_side(int32_t view_side, int32_t number);
/* `span` is the side of the view that a row runs along. */
size_t inkmote_level_bytes(int32_t span, int32_t first_level);

/* `memory` is 4-byte aligned. */
inkmote_level inkmote_open_level(const inkmote_view *view, int32_t number, bool transposed,
                                 void *memory);

/* Writes the next `count` rows. */
void inkmote_level_rows(inkmote_level *level, int32_t count, int8_t *rows);

#endif
