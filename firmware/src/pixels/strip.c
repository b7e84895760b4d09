#include "strip.h"

enum { FARTHEST = 2 * INKMOTE_MAX_SIDE };

inkmote_point inkmote_direction_of(inkmote_point vector) {
  int32_t length = length_of(vector);
  if (!length) return (inkmote_point){WHOLE, 0};
  return (inkmote_point){scaled(vector.x, WHOLE, length), scaled(vector.y, WHOLE, length)};
}

inkmote_point inkmote_on_edge(const inkmote_point *edge, int32_t fraction) {
  inkmote_point sag = minus(edge[MIDDLE], between(edge[START], edge[END], WHOLE / 2));
  int32_t bow = (int32_t)((int64_t)fraction * (WHOLE - fraction) >> 14);
  return plus(between(edge[START], edge[END], fraction), times(sag, bow));
}

inkmote_point inkmote_in_strip(const inkmote_strip *strip, int32_t across, int32_t down) {
  return between(inkmote_on_edge(strip->top, across), inkmote_on_edge(strip->bottom, across), down);
}

int32_t inkmote_strip_length(const inkmote_strip *strip) {
  return length_of(minus(centre_of(strip, MIDDLE), centre_of(strip, START))) +
         length_of(minus(centre_of(strip, END), centre_of(strip, MIDDLE)));
}

int32_t inkmote_strip_height(const inkmote_strip *strip) {
  return length_of(minus(strip->bottom[MIDDLE], strip->top[MIDDLE]));
}

inkmote_strip inkmote_upright_strip(int32_t width, int32_t height) {
  inkmote_strip strip;
  for (int32_t station = START; station <= END; station++) {
    strip.top[station] = (inkmote_point){station * width * (PIXEL / 2), 0};
    strip.bottom[station] = (inkmote_point){station * width * (PIXEL / 2), height * PIXEL};
  }
  return strip;
}

bool inkmote_strip_of_corners(const inkmote_point corners[4], inkmote_strip *strip) {
  inkmote_point at[4];
  int32_t left_turns = 0, right_turns = 0;
  for (int32_t corner = 0; corner < 4; corner++) {
    inkmote_point point = corners[corner];
    if (point.x < -INKMOTE_MAX_SIDE || point.x > FARTHEST || point.y < -INKMOTE_MAX_SIDE ||
        point.y > FARTHEST)
      return false;
    at[corner] = (inkmote_point){point.x * PIXEL, point.y * PIXEL};
  }
  for (int32_t corner = 0; corner < 4; corner++) {
    inkmote_point side = minus(at[(corner + 1) % 4], at[corner]);
    int64_t turn = dot(turned(side), minus(at[(corner + 2) % 4], at[corner]));
    left_turns += turn < 0;
    right_turns += turn > 0;
  }
  /* The far half of a line looks shorter, by as much as its end looks lower. */
  int32_t first = length_of(minus(at[3], at[0])), last = length_of(minus(at[2], at[1]));
  if (left_turns != 4 && right_turns != 4) return false;
  int32_t middle = clamp32(scaled(first, WHOLE, first + last), WHOLE / 4, 3 * WHOLE / 4);
  *strip = (inkmote_strip){{at[0], between(at[0], at[1], middle), at[1]},
                           {at[3], between(at[3], at[2], middle), at[2]}};
  return true;
}

inkmote_strip inkmote_grow_strip(const inkmote_strip *strip, int32_t fraction, int32_t margin) {
  int32_t beyond = scaled(margin, WHOLE, max32(inkmote_strip_length(strip), max32(margin / 8, 1)));
  inkmote_strip grown;
  for (int32_t station = START; station <= END; station++) {
    int32_t across = WHOLE / 2 + (station - MIDDLE) * (WHOLE / 2 + beyond);
    grown.top[station] = inkmote_in_strip(strip, across, (WHOLE - fraction) / 2);
    grown.bottom[station] = inkmote_in_strip(strip, across, (WHOLE + fraction) / 2);
  }
  return grown;
}

void inkmote_mirror_strip(inkmote_strip *strip) {
  const inkmote_strip old = *strip;
  *strip = (inkmote_strip){{old.top[END], old.top[MIDDLE], old.top[START]},
                           {old.bottom[END], old.bottom[MIDDLE], old.bottom[START]}};
}

void inkmote_turn_strip_over(inkmote_strip *strip) {
  const inkmote_strip old = *strip;
  *strip = (inkmote_strip){{old.bottom[END], old.bottom[MIDDLE], old.bottom[START]},
                           {old.top[END], old.top[MIDDLE], old.top[START]}};
}
