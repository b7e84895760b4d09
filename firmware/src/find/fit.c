/* Least squares with orthogonal polynomials of t, which runs from -UNIT to UNIT along the line. */
#include "fit.h"

enum { UNIT = 1024, MOST_TAPER = 56 };
/* A term counts half on a line of so many heights. Shorter ones would only fit their noise. */
enum { HEIGHTS_TO_SLOPE = 2, HEIGHTS_TO_BEND = 4, HEIGHTS_TO_TAPER = 5 };

typedef struct {
  inkmote_sampler *sample;
  const void *context;
  inkmote_point origin, direction;
  int32_t half_length;
} axis;

static int32_t t_of(const axis *line, inkmote_point at) {
  return scaled(along(minus(at, line->origin), line->direction), UNIT, line->half_length);
}

static int32_t ratio(int64_t sum, int64_t over) { return over > 0 ? (int32_t)(sum / over) : 0; }

static int32_t trusted(int32_t term, int32_t length, int32_t needed) {
  int64_t share = min32(scaled(length, 16, max32(needed, 1)), 1024);
  share *= share;
  return (int32_t)(term * share * share / (share * share + 65536));
}

inkmote_candidate inkmote_fit(inkmote_sampler *sample, const void *context, int32_t count,
                              inkmote_point direction) {
  axis line = {sample, context, sample(context, 0).at, direction, 0};
  inkmote_point down = turned(direction);
  int32_t first = 0, last = 0;
  for (int32_t index = 1; index < count; index++) {
    int32_t at = along(minus(sample(context, index).at, line.origin), direction);
    first = min32(first, at);
    last = max32(last, at);
  }
  line.origin = plus(line.origin, times(direction, (first + last) / 2));
  line.half_length = max32((last - first) / 2, PIXEL / 4);

  int64_t weight = 0, t1 = 0, t2 = 0, t3 = 0, t4 = 0, v0 = 0, v1 = 0, v2 = 0, h0 = 0, h1 = 0;
  for (int32_t index = 0; index < count; index++) {
    inkmote_sample point = sample(context, index);
    int32_t w = point.weight, t = t_of(&line, point.at), square = t * t / UNIT;
    int64_t v = (int64_t)w * along(minus(point.at, line.origin), down),
            h = (int64_t)w * point.height;
    weight += w, t1 += w * t, t2 += w * t * t, t3 += w * t * square, t4 += w * square * square;
    v0 += v, v1 += v * t, v2 += v * square, h0 += h, h1 += h * t;
  }
  /* p1 = t - mean, and p2 = t * t / UNIT - mean_square - lean * p1 / UNIT. */
  int32_t mean = ratio(t1, weight), mean_square = ratio(t2 / UNIT, weight);
  int32_t offset = ratio(v0, weight), height = ratio(h0, weight), length = 2 * line.half_length;
  int64_t p1p1 = t2 - t1 * mean, square_p1 = t3 - t1 * mean_square, v_p1 = v1 - t1 * offset;
  int32_t lean = clamp32(ratio(square_p1 * UNIT, p1p1), -2 * UNIT, 2 * UNIT);
  int64_t p2p2 = t4 - t2 / UNIT * mean_square - square_p1 * lean / UNIT;
  int64_t v_p2 = v2 - t2 / UNIT * offset - v_p1 * lean / UNIT;
  /* Points in one or two clusters decide no curve, so the divisors have a floor. */
  int64_t floor = weight * UNIT * UNIT / 512;
  int32_t slope = trusted(ratio(v_p1, (p1p1 + floor) / UNIT), length, HEIGHTS_TO_SLOPE * height);
  int32_t bend = trusted(ratio(v_p2, (p2p2 + floor) / UNIT), length, HEIGHTS_TO_BEND * height);
  int32_t taper =
      trusted(ratio(h1 - t1 * height, (p1p1 + floor) / UNIT), length, HEIGHTS_TO_TAPER * height);
  slope = clamp32(slope, -length, length);
  bend = clamp32(bend, -length / 3, length / 3);

  inkmote_candidate fitted = {.height = max32(height - scaled(taper, mean, UNIT), height / 2)};
  fitted.taper = (int8_t)clamp32(scaled(taper, 128, max32(height, 1)), -MOST_TAPER, MOST_TAPER);
  for (int32_t station = START; station <= END; station++) {
    int32_t t = (station - MIDDLE) * UNIT,
            p2 = t * t / UNIT - mean_square - lean * (t - mean) / UNIT;
    int32_t v = offset + scaled(slope, t - mean, UNIT) + scaled(bend, p2, UNIT);
    inkmote_point on_axis = times(direction, (station - MIDDLE) * line.half_length);
    fitted.middle[station] = plus(line.origin, plus(on_axis, times(down, v)));
  }
  return fitted;
}
