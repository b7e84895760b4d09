/* What the finder's network says about each cell of a level. */
#ifndef INKMOTE_CELLS_H
#define INKMOTE_CELLS_H

#include <stdint.h>

#define INKMOTE_LEVEL_BLOCK 8   /* pixels each way; a level's sides are multiples of it */
#define INKMOTE_CELL 4          /* pixels of a level, each way */
#define INKMOTE_BLOCK_CELLS 4   /* that one position of the last layer gives */
#define INKMOTE_MIDDLE_HEIGHT 9 /* of the capitals that a level is for */
#define INKMOTE_CELL_UNIT 16    /* steps in a logit or in a pixel */
#define INKMOTE_CELL_FINE 64    /* steps in an octave, or in a cosine of 1 */

typedef struct {
  int8_t is_text; /* a logit: the middle of a line passes through the cell */
  int8_t to_x;    /* from the cell's centre to that middle */
  int8_t to_y;
  int8_t height; /* octaves above INKMOTE_MIDDLE_HEIGHT */
  int8_t cosine; /* of twice the line's angle, since it cannot tell which way is up */
  int8_t sine;
  int8_t light; /* a logit: the ink is lighter than its ground */
} inkmote_cell;

#endif
