#include <stdlib.h>

#include "fit.h"

/* In percent of the capitals' height. */
enum { WIDEST_SPACE = 135 }; /* a wider gap parts two columns, or two cells of a row */
enum { SAME_LINE = 38 };     /* how far two pieces of one line may be out of step */
enum { SAME_SIZE = 145 };
enum { HAS_DIRECTION = 150 }; /* a shorter piece may point anywhere */
enum { ALIGNED = 58000 }; /* the cosine of the most that two pieces may turn, about 28 degrees */
enum { LIKELY_TEXT = 3 * INKMOTE_LEAST_STRENGTH }; /* weaker ones, as textures give, are no loss */
enum { SAMPLES = 9 };                              /* of each of two pieces that are joined */

static int32_t percent_of(int32_t value, int32_t percent) { return scaled(value, percent, 100); }

int32_t inkmote_strength_of(const inkmote_candidate *line) {
  return scaled(length_of(chord_of(line)) + line->height, line->score, line->height);
}

static inkmote_point tangent_at(const inkmote_candidate *line, int32_t station) {
  inkmote_point sag =
      minus(line->middle[MIDDLE], between(line->middle[START], line->middle[END], WHOLE / 2));
  return inkmote_direction_of(plus(chord_of(line), times(sag, 4 * (MIDDLE - station) * WHOLE)));
}

inkmote_strip inkmote_capitals_of(const inkmote_candidate *line) {
  inkmote_strip strip;
  for (int32_t station = START; station <= END; station++) {
    inkmote_point down =
        times(turned(tangent_at(line, station)), height_at(line, station * WHOLE / 2) / 2);
    strip.top[station] = minus(line->middle[station], down);
    strip.bottom[station] = plus(line->middle[station], down);
  }
  return strip;
}

typedef struct {
  int32_t beyond; /* the line's nearer end; 0 alongside it */
  int32_t aside;
  int32_t height;
  inkmote_point tangent;
} bearing;

static bearing bearing_from(const inkmote_candidate *line, inkmote_point point) {
  inkmote_point chord = chord_of(line), direction = inkmote_direction_of(chord);
  int32_t length = max32(along(chord, direction), 1);
  int32_t at = along(minus(point, line->middle[START]), direction), within = clamp32(at, 0, length);
  int32_t fraction = scaled(within, WHOLE, length);
  inkmote_point tangent = tangent_at(line, (fraction + WHOLE / 4) / (WHOLE / 2));
  inkmote_point away = minus(point, inkmote_on_edge(line->middle, fraction));
  return (bearing){abs(at - within), abs(along(away, turned(tangent))), height_at(line, fraction),
                   tangent};
}

/* A quick look at their upright boxes. */
static bool are_apart(const inkmote_candidate *a, const inkmote_candidate *b) {
  int32_t reach = 2 * max32(a->height, b->height), before_x = 0, after_x = 0, before_y = 0,
          after_y = 0;
  for (int32_t pair = 0; pair < 9; pair++) {
    inkmote_point way = minus(b->middle[pair % 3], a->middle[pair / 3]);
    before_x += way.x > reach, after_x += way.x < -reach;
    before_y += way.y > reach, after_y += way.y < -reach;
    if (max32(max32(before_x, after_x), max32(before_y, after_y)) <= pair) return false;
  }
  return true;
}

static bool continues(const inkmote_candidate *longer, const inkmote_candidate *shorter) {
  bool touches = false,
       points = length_of(chord_of(shorter)) > percent_of(shorter->height, HAS_DIRECTION);
  for (int32_t station = START; station <= END; station++) {
    bearing seen = bearing_from(longer, shorter->middle[station]);
    int32_t own = height_at(shorter, station * WHOLE / 2), height = (own + seen.height) / 2;
    if (seen.beyond > percent_of(height, WIDEST_SPACE)) continue;
    if (seen.aside > percent_of(height, SAME_LINE) ||
        max32(own, seen.height) > percent_of(min32(own, seen.height), SAME_SIZE) ||
        (points && abs(along(tangent_at(shorter, station), seen.tangent)) < ALIGNED))
      return false;
    touches = true;
  }
  return touches;
}

typedef struct {
  const inkmote_candidate *lines[2];
  int32_t weights[2];
} pair_of_lines;

static inkmote_sample sample_pair(const void *context, int32_t index) {
  const pair_of_lines *pair = context;
  const inkmote_candidate *line = pair->lines[index / SAMPLES];
  int32_t step = index % SAMPLES, fraction = step * (WHOLE / (SAMPLES - 1));
  int32_t weight = pair->weights[index / SAMPLES] / (step % (SAMPLES - 1) ? 1 : 2);
  return (inkmote_sample){inkmote_on_edge(line->middle, fraction), height_at(line, fraction),
                          max32(weight, 1)};
}

static inkmote_candidate join(const inkmote_candidate *longer, const inkmote_candidate *shorter) {
  int32_t major = inkmote_strength_of(longer) + 1, minor = inkmote_strength_of(shorter) + 1;
  int32_t share = scaled(minor, 256, major + minor);
  pair_of_lines pair = {{longer, shorter}, {256 - share, share}};
  inkmote_point first = chord_of(longer), second = chord_of(shorter);
  /* Two lone letters say more by their places than by their angles. */
  if (length_of(first) < percent_of(longer->height, HAS_DIRECTION))
    second = minus(shorter->middle[MIDDLE], longer->middle[MIDDLE]);
  inkmote_point both = dot(first, second) < 0 ? minus(first, second) : plus(first, second);
  inkmote_candidate joined =
      inkmote_fit(sample_pair, &pair, 2 * SAMPLES, inkmote_direction_of(both));
  joined.score = (uint8_t)(longer->score + (shorter->score - longer->score) * share / 256);
  joined.light = (int8_t)(longer->light + (shorter->light - longer->light) * share / 256);
  return joined;
}

void inkmote_add_candidate(inkmote_candidates *list, inkmote_candidate line) {
  for (int32_t index = list->count; index--;) {
    const inkmote_candidate *other = list->items + index;
    if (are_apart(&line, other)) continue;
    bool is_longer = dot(chord_of(&line), chord_of(&line)) > dot(chord_of(other), chord_of(other));
    const inkmote_candidate *longer = is_longer ? &line : other,
                            *shorter = is_longer ? other : &line;
    if (!continues(longer, shorter)) continue;
    line = join(longer, shorter);
    list->items[index] = list->items[--list->count];
    index = list->count; /* it has grown, and may reach those that it did not before */
  }
  if (list->count < list->capacity) {
    list->items[list->count++] = line;
    return;
  }
  inkmote_candidate *weakest = &line;
  int32_t least = inkmote_strength_of(&line);
  for (inkmote_candidate *other = list->items; other < list->items + list->count; other++)
    if (inkmote_strength_of(other) < least) least = inkmote_strength_of(weakest = other);
  list->crowded |= least >= LIKELY_TEXT;
  *weakest = line;
}

int32_t inkmote_share_covered(const inkmote_candidate *a, const inkmote_candidate *b) {
  enum { PROBES = 8 };
  int32_t covered = 0;
  if (are_apart(a, b)) return 0;
  for (int32_t probe = 0; probe < PROBES; probe++) {
    bearing seen =
        bearing_from(b, inkmote_on_edge(a->middle, (2 * probe + 1) * WHOLE / 2 / PROBES));
    covered += seen.beyond < seen.height / 4 && 2 * seen.aside < max32(seen.height, a->height);
  }
  return covered * 256 / PROBES;
}
