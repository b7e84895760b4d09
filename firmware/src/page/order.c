/* Reading order: row by row, except that columns of prose are read one by one. */
#include <stdlib.h>

#include "../decode/text.h"
#include "sort.h"
#include "survey.h"

enum { DEEPEST = 8 };     /* columns side by side, or within columns */
enum { LEVEL = 57000 };   /* the cosine of the most that a piece of a row may turn: 30 degrees */
enum { LEAST_LINES = 3 }; /* of a column; over fewer, gaps line up by chance */
enum { PROSE_WORDS = 3, PROSE_HEIGHTS = 8, LETTERS_A_DIGIT = 4 };
enum { BLOCK_BREAK = 5 }; /* heights without text in either column, which end them */

static bool has_less_key(const void *a, const void *b) {
  return ((const inkmote_place *)a)->key < ((const inkmote_place *)b)->key;
}

static void sort(inkmote_place *places, int32_t count) {
  inkmote_sort(places, count, sizeof *places, has_less_key);
}

static void sort_downwards(inkmote_place *places, int32_t count) {
  for (int32_t index = 0; index < count; index++) places[index].key = places[index].middle;
  sort(places, count);
}

static bool reads_like_prose(const inkmote_reading *reading) {
  int32_t words = 1, digits = 0;
  for (const inkmote_char *each = chars_of(reading); each < chars_of(reading) + reading->char_count;
       each++) {
    words += each->code_point == ' ';
    digits += inkmote_is_digit(each->code_point);
  }
  return words >= PROSE_WORDS && digits * (LETTERS_A_DIGIT + 1) <= reading->char_count;
}

static inkmote_place place_of(const inkmote_survey *survey, int32_t index) {
  const inkmote_candidate *piece = survey->pieces.items + index;
  inkmote_point forward = inkmote_direction_of(survey->forward);
  int32_t way = survey->reader->settings.mirrored ? -1 : 1, down = survey->mirrored ? -1 : 1;
  int32_t a = way * along(piece->middle[START], forward),
          b = way * along(piece->middle[END], forward);
  inkmote_place place = {
      .start = min32(a, b), .end = max32(a, b), .height = piece->height, .piece = index};
  place.middle = down * along(piece->middle[MIDDLE], turned(forward));
  place.is_askew = along(inkmote_direction_of(chord_of(piece)), forward) < LEVEL &&
                   length_of(chord_of(piece)) > 2 * piece->height;
  place.is_prose = place.end - place.start >= PROSE_HEIGHTS * place.height &&
                   reads_like_prose(reading_of(survey, piece));
  return place;
}

static bool share_a_row(const inkmote_place *a, const inkmote_place *b) {
  return !a->is_askew && !b->is_askew && 3 * abs(a->middle - b->middle) < a->height + b->height;
}

static bool fits_row(const inkmote_place *row, int32_t count, const inkmote_place *place) {
  const inkmote_place *nearest = row;
  int32_t least = INT32_MAX;
  for (; count--; row++) {
    int32_t gap = max32(row->start - place->end, place->start - row->end);
    if (gap < -min32(row->height, place->height)) return false;
    if (gap < least) least = gap, nearest = row;
  }
  return share_a_row(nearest, place);
}

static void order_rows(inkmote_place *places, int32_t count) {
  for (int32_t members; count; places += members, count -= members) {
    for (members = 1; members < count && fits_row(places, members, places + members);) members++;
    for (int32_t index = 0; index < members; index++) places[index].key = places[index].start;
    sort(places, members);
    places->starts_line = true;
  }
}

typedef struct {
  int32_t first, end; /* of the places */
  int32_t left, right;
} gutter;

/* False if the place closes the gutter. Any width will do, as the finder overshoots some ends. */
static bool narrow(gutter *gap, const inkmote_place *place) {
  bool is_before = place->start + place->end < gap->left + gap->right;
  int32_t left = is_before ? max32(gap->left, place->end) : gap->left;
  int32_t right = is_before ? gap->right : min32(gap->right, place->start);
  if (right <= left) return false;
  gap->left = left, gap->right = right;
  return true;
}

/* The gap after `seed`, for as far down as it stays open. Empty unless it has prose on each side.
 */
static gutter gutter_from(const inkmote_place *places, int32_t count, int32_t seed) {
  const inkmote_place *line = places + seed;
  int32_t height = line->height, reach = 2 * height;
  gutter gap = {seed, seed, line->end, INT32_MAX / 2}, none = {0, 0, 0, 0};
  while (gap.first && line->middle - places[gap.first - 1].middle < 3 * height / 2) gap.first--;
  for (const inkmote_place *other = places + gap.first;
       other < places + count && other->middle < line->middle + reach; other++)
    if (other->start > line->end) gap.right = min32(gap.right, other->start);
  if (gap.right == INT32_MAX / 2) return none;
  int32_t first = gap.first;
  for (gap.first = seed; gap.first > first && narrow(&gap, places + gap.first - 1);) gap.first--;
  while (gap.end < count &&
         places[gap.end].middle - places[max32(gap.end - 1, seed)].middle < BLOCK_BREAK * height &&
         narrow(&gap, places + gap.end))
    gap.end++;
  int32_t lines[2] = {0, 0}, prose[2] = {0, 0};
  for (int32_t index = gap.first; index < gap.end; index++) {
    bool after = places[index].start >= gap.right;
    lines[after]++;
    prose[after] += places[index].is_prose;
  }
  for (int32_t side = 0; side < 2; side++)
    if (lines[side] < LEAST_LINES || 2 * prose[side] <= lines[side]) return none;
  return gap;
}

static void order_area(inkmote_place *places, int32_t count, int32_t depth) {
  sort_downwards(places, count);
  for (int32_t seed = 0; depth < DEEPEST && seed < count; seed++) {
    if (places[seed].end - places[seed].start < PROSE_HEIGHTS * places[seed].height) continue;
    gutter gap = gutter_from(places, count, seed);
    if (!gap.end) continue;
    order_rows(places, gap.first);
    int32_t split = gap.first;
    for (int32_t index = gap.first; index < gap.end; index++) {
      places[index].key = places[index].start >= gap.right;
      split += !places[index].key;
    }
    sort(places + gap.first, gap.end - gap.first);
    order_area(places + gap.first, split - gap.first, depth + 1);
    order_area(places + split, gap.end - split, depth + 1);
    places += gap.end, count -= gap.end, seed = -1;
  }
  order_rows(places, count);
}

void inkmote_order(const inkmote_survey *survey, inkmote_place *places) {
  for (int32_t index = 0; index < survey->pieces.count; index++)
    places[index] = place_of(survey, index);
  order_area(places, survey->pieces.count, 0);
  /* Two matches in a row are no match together. */
  for (int32_t index = 0; survey->reader->pattern && index < survey->pieces.count; index++)
    places[index].starts_line = true;
}
