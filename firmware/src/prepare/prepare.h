/* Turns an image of a line into columns of the model's height: level, evenly lit, ink positive. */
#ifndef INKMOTE_PREPARE_H
#define INKMOTE_PREPARE_H

#include "../inkmote.h"

#define INKMOTE_MAX_HEIGHT 96
#define INKMOTE_PAPER -80     /* the prepared value of the background, with room for glare below */
#define INKMOTE_INK_RANGE 176 /* from paper to full ink */
#define INKMOTE_MARGIN_FRAMES 1 /* of paper, which the network sees at either end of a line */
#define INKMOTE_STRIPS 16
#define INKMOTE_PLAN_SCRATCH 7168 /* bytes */

typedef enum { INKMOTE_EITHER_INK, INKMOTE_DARK_INK, INKMOTE_LIGHT_INK } inkmote_ink;

/* How a model wants its lines. */
typedef struct {
  int32_t height;
  int32_t mirrored;
  int32_t whole_image; /* take the crop as it is, instead of looking for the text in it */
  int32_t ink;
} inkmote_settings;

/* An image walked in any direction and at any step, so that mirroring needs no copy. */
typedef struct {
  const uint8_t *origin;
  ptrdiff_t x_step;
  ptrdiff_t y_step;
  int32_t width;
  int32_t height;
  inkmote_format format;
  /* A view of a page's line slants: its row 0 is image row `top` + x * `slope` / 65536. */
  int32_t top;
  int32_t slope;
  int32_t image_height; /* 0 for an upright view */
} inkmote_view;

typedef struct {
  inkmote_placement placement;
  inkmote_view view;
  int32_t height; /* of a prepared column */
  int32_t scale;  /* view pixels a prepared row, Q16 */
  int32_t column_scale;
  int32_t top;    /* of the first column in the view, Q8 */
  int32_t slope;  /* Q16 */
  int32_t margin; /* columns of paper at either end, counted in the placement */
  int32_t strips;
  int16_t paper[INKMOTE_STRIPS];
  int16_t contrast[INKMOTE_STRIPS]; /* paper minus ink: negative for light text */
} inkmote_plan;

/* Finds the line and its lighting, in a whole image or, unless `line` is NULL, in that line of a
 * page. A flat image gets no columns. `scratch` is 4-byte aligned. */
inkmote_status inkmote_plan_line(const inkmote_image *image, const inkmote_line *line,
                                 const inkmote_settings *settings, void *scratch,
                                 inkmote_plan *plan);

/* Writes `count` prepared columns, each from top to bottom. The image must still be there. */
void inkmote_prepare(const inkmote_plan *plan, int32_t first, int32_t count, int8_t *columns);

/* Columns that the ink map needs on either side of those it writes. */
int32_t inkmote_ink_map_reach(int32_t height);

/* Writes `count` columns of two interleaved channels: the prepared value and the ink map. */
void inkmote_add_ink_map(const int8_t *columns, int32_t height, int32_t count, int8_t *out);

#endif
