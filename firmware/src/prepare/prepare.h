/* Turns a strip of an image into columns of the model's height: level, evenly lit, ink positive. */
#ifndef INKMOTE_PREPARE_H
#define INKMOTE_PREPARE_H

#include "../pixels/view.h"

#define INKMOTE_PAPER -80     /* the prepared value of the background, with room for glare below */
#define INKMOTE_INK_RANGE 176 /* from paper to full ink */
#define INKMOTE_MARGIN_FRAMES 1 /* of paper, which the network sees at either end of a line */
#define INKMOTE_ZONES 16        /* along a line, each with its own lighting */
#define INKMOTE_MAX_BAND_PERCENT 400
#define INKMOTE_PLAN_SCRATCH 7168 /* bytes */

struct inkmote_plan {
  inkmote_placement placement;
  inkmote_image image;
  inkmote_strip strip; /* mirrored, if the model wants that */
  inkmote_ink ink;     /* as told, or as guessed */
  int32_t height;      /* of a prepared column */
  int32_t taps_across; /* that make one prepared pixel */
  int32_t taps_down;
  uint32_t half_tap; /* of the strip's length, Q32 */
  int32_t margin;    /* columns of paper at either end, counted in the placement */
  int32_t zones;
  int16_t paper[INKMOTE_ZONES];
  int16_t contrast[INKMOTE_ZONES]; /* paper minus ink: negative for light text */
};

/* What a look at a crop's edges says about its text. */
typedef struct {
  inkmote_strip band; /* in the image, with room for accents and descenders */
  bool alone;         /* nothing like text lies above or below the band */
} inkmote_location;

/* False if the view is flat. `scratch` is 4-byte aligned, here and below. */
bool inkmote_locate(const inkmote_view *view, void *scratch, inkmote_location *location);

/* The band around capitals that fill `capitals`, as a reader that trained on such bands likes it.
 */
inkmote_strip inkmote_band_around(const inkmote_strip *capitals, int32_t percent);

/* Measures the light along a band of the view's image. Without `ink`, it guesses the polarity. */
inkmote_status inkmote_plan_band(const inkmote_view *view, const inkmote_strip *band,
                                 inkmote_ink ink, const inkmote_settings *settings, void *scratch,
                                 inkmote_plan *plan);

/* Writes `count` prepared columns, each from top to bottom. The image must still be there. */
void inkmote_prepare(const inkmote_plan *plan, int32_t first, int32_t count, int8_t *columns);

/* Columns that the ink map needs on either side of those it writes. */
int32_t inkmote_ink_map_reach(int32_t height);

/* Writes `count` columns of two interleaved channels: the prepared value and the ink map. */
void inkmote_add_ink_map(const int8_t *columns, int32_t height, int32_t count, int8_t *out);

#endif
