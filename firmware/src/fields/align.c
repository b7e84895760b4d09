/* The reference is the points of most contrast in a small copy of its picture. The frame's own
 * small copy is searched for the turn and the shift under which they agree best. Local contrast is
 * evened out in both, so the light may change. */
#include <stdlib.h>

#include "../find/level.h"
#include "../network/layout.h"
#include "../page/page.h"
#include "../pixels/strip.h"
#include "fields.h"

enum { LARGEST_SIDE = 112 }; /* of the small copy */
enum { SHIFT_SHARE = 8 };    /* of a side, so that a tenth lies well within the search */
enum { TURNS = 4, TURN_STEP = 1144 /* the sine of a degree */ };
enum { LEAST_CONTRAST = 12, LEAST_LANDMARKS = 24 };
enum { LEAST_AGREEMENT = 40 }; /* percent; unrelated pictures reach about 20 */

typedef struct {
  const int8_t *pixels;
  int32_t width, height;
  int32_t number;       /* of its level */
  inkmote_point middle; /* the picture's, in 1/256 of these pixels */
} small_copy;

static inkmote_status shrink(inkmote_reader *reader, const inkmote_image *image, small_copy *copy) {
  inkmote_view view;
  inkmote_status status = inkmote_open_view(reader, image, NULL, &view);
  if (status != INKMOTE_OK) return status;
  int32_t number = 0;
  while (inkmote_level_side(max32(view.width, view.height), number) > LARGEST_SIDE) number++;
  size_t scratch = inkmote_level_bytes(view.width, number);
  size_t bytes = scratch + (size_t)(inkmote_level_side(view.width, number) *
                                    inkmote_level_side(view.height, number));
  inkmote_note_use(reader, reader->work, bytes);
  if (bytes > (size_t)(reader->kept - reader->work)) return INKMOTE_NO_MEMORY;
  if (!inkmote_load(reader, reader->model)) return INKMOTE_ENGINE_FAILED;
  enter_stage(reader, INKMOTE_STAGE_FIND);
  inkmote_level level = inkmote_open_level(&view, number, false, reader->work);
  inkmote_level_rows(&level, level.height, reader->work + scratch);
  *copy = (small_copy){reader->work + scratch,
                       level.width,
                       level.height,
                       number,
                       {view.width * PIXEL / (3 << number), view.height * PIXEL / (3 << number)}};
  return INKMOTE_OK;
}

/* The lightest and the darkest pixel of each square, so that they spread over the whole picture. */
inkmote_status inkmote_make_reference(inkmote_reader *reader, const inkmote_image *picture,
                                      inkmote_reference *reference) {
  small_copy copy;
  inkmote_status status = shrink(reader, picture, &copy);
  if (status != INKMOTE_OK) return status;
  *reference = (inkmote_reference){.width = picture->width, .height = picture->height};
  int32_t side = 2;
  while (2 * divide_up(copy.width, side) * divide_up(copy.height, side) > INKMOTE_LANDMARKS) side++;
  for (int32_t top = 0; top < copy.height; top += side)
    for (int32_t left = 0; left < copy.width; left += side)
      for (int32_t sign = -1; sign <= 1; sign += 2) {
        inkmote_landmark best = {0, 0, 0};
        for (int32_t y = top; y < min32(top + side, copy.height); y++)
          for (int32_t x = left; x < min32(left + side, copy.width); x++)
            if (sign * copy.pixels[y * copy.width + x] > sign * best.contrast)
              best = (inkmote_landmark){(uint8_t)x, (uint8_t)y, copy.pixels[y * copy.width + x]};
        if (abs(best.contrast) >= LEAST_CONTRAST) reference->landmarks[reference->count++] = best;
      }
  return reference->count < LEAST_LANDMARKS ? INKMOTE_PLAIN_REFERENCE : INKMOTE_OK;
}

static inkmote_point turn_about(inkmote_point middle, int32_t sine, inkmote_point point) {
  inkmote_point way = minus(point, middle);
  return plus(middle,
              plus(times(way, WHOLE - scaled(sine, sine, 2 * WHOLE)), times(turned(way), sine)));
}

static inkmote_point moved(const small_copy *frame, const inkmote_landmark *mark, int32_t sine) {
  inkmote_point centre = {mark->x * PIXEL + PIXEL / 2, mark->y * PIXEL + PIXEL / 2};
  return turn_about(frame->middle, sine, centre);
}

static int32_t pixel_at(const small_copy *frame, int32_t x, int32_t y) {
  bool inside = (uint32_t)x < (uint32_t)frame->width && (uint32_t)y < (uint32_t)frame->height;
  return inside ? frame->pixels[y * frame->width + x] : 0;
}

/* The correlation, in 1/100 of a percent, between pixels too. */
static int32_t agreement(const small_copy *frame, const inkmote_reference *reference,
                         const inkmote_motion *motion) {
  uint64_t ours = 1, theirs = 1;
  int32_t product = 0;
  for (const inkmote_landmark *mark = reference->landmarks;
       mark < reference->landmarks + reference->count; mark++) {
    inkmote_point at = plus(moved(frame, mark, motion->sine), motion->shift);
    int32_t x = (at.x - PIXEL / 2) >> 8, right = (at.x - PIXEL / 2) & 255;
    int32_t y = (at.y - PIXEL / 2) >> 8, down = (at.y - PIXEL / 2) & 255;
    int32_t upper = pixel_at(frame, x, y) * (256 - right) + pixel_at(frame, x + 1, y) * right;
    int32_t lower =
        pixel_at(frame, x, y + 1) * (256 - right) + pixel_at(frame, x + 1, y + 1) * right;
    int32_t seen = (upper * (256 - down) + lower * down) >> 16;
    product += seen * mark->contrast;
    ours += (uint32_t)(mark->contrast * mark->contrast);
    theirs += (uint32_t)(seen * seen);
  }
  return scaled(product, 10000, square_root(ours * theirs));
}

/* Whole degrees and whole pixels, a row of shifts at a time. */
static inkmote_motion search_coarsely(inkmote_reader *reader, const small_copy *frame,
                                      const inkmote_reference *reference) {
  int32_t reach_x = frame->width / SHIFT_SHARE, reach_y = frame->height / SHIFT_SHARE,
          most = INT32_MIN;
  inkmote_motion best = {false, 0, {0, 0}};
  for (int32_t sine = -TURNS * TURN_STEP; sine <= TURNS * TURN_STEP; sine += 2 * TURN_STEP)
    for (int32_t down = -reach_y; down <= reach_y; down++) {
      int32_t sums[2 * LARGEST_SIDE / SHIFT_SHARE + 1] = {0};
      enter_stage(reader, INKMOTE_STAGE_FIND);
      for (const inkmote_landmark *mark = reference->landmarks;
           mark < reference->landmarks + reference->count; mark++) {
        inkmote_point at = moved(frame, mark, sine);
        int32_t first = (at.x >> 8) - reach_x, y = (at.y >> 8) + down;
        if ((uint32_t)y >= (uint32_t)frame->height) continue;
        for (int32_t x = max32(first, 0); x <= min32(first + 2 * reach_x, frame->width - 1); x++)
          sums[x - first] += mark->contrast * frame->pixels[y * frame->width + x];
      }
      for (int32_t index = 0; index <= 2 * reach_x; index++)
        if (sums[index] > most) {
          most = sums[index];
          best = (inkmote_motion){false, sine, {(index - reach_x) * PIXEL, down * PIXEL}};
        }
    }
  return best;
}

/* Climbs from there in ever smaller steps. Returns the agreement. */
static int32_t refine(const small_copy *frame, const inkmote_reference *reference,
                      inkmote_motion *best) {
  int32_t most = agreement(frame, reference, best);
  for (int32_t step = PIXEL / 2; step >= PIXEL / 8; step /= 2)
    for (int32_t trial = 0; trial < 18; trial++) {
      inkmote_motion motion = *best;
      int32_t change = trial % 2 ? step : -step, axis = trial / 2 % 3;
      motion.sine += axis == 0 ? change * 2 * TURN_STEP / PIXEL : 0;
      motion.shift =
          plus(motion.shift, (inkmote_point){change * (axis == 1), change * (axis == 2)});
      int32_t share = agreement(frame, reference, &motion);
      if (share > most) most = share, *best = motion;
    }
  return most;
}

inkmote_status inkmote_align(inkmote_reader *reader, const inkmote_image *frame,
                             const inkmote_reference *reference, inkmote_motion *motion) {
  small_copy copy;
  *motion = (inkmote_motion){!reference, 0, {0, 0}};
  if (!reference) return INKMOTE_OK;
  if (frame->width != reference->width || frame->height != reference->height ||
      (uint32_t)reference->count > INKMOTE_LANDMARKS)
    return INKMOTE_OTHER_SIZE;
  inkmote_status status = shrink(reader, frame, &copy);
  if (status != INKMOTE_OK) return status;
  *motion = search_coarsely(reader, &copy, reference);
  motion->found = refine(&copy, reference, motion) >= 100 * LEAST_AGREEMENT;
  motion->shift = times(motion->shift, 3 * WHOLE / 2 << copy.number);
  return INKMOTE_OK;
}

inkmote_point inkmote_follow(const inkmote_image *frame, const inkmote_motion *motion,
                             inkmote_point point) {
  inkmote_point middle = {frame->width * PIXEL / 2, frame->height * PIXEL / 2};
  point = turn_about(middle, motion->sine, (inkmote_point){point.x * PIXEL, point.y * PIXEL});
  return whole_pixels_of(plus(point, motion->shift));
}
