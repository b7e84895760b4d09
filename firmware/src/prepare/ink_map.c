/* The ink map: how much more ink a pixel has than its blurred surroundings, never thresholded. */
#include "../numbers.h"
#include "prepare.h"

enum { GAIN_TENTHS = 16 };

/* A box of this reach has the spread of a Gaussian of radius 5 at a height of 96. */
int32_t inkmote_ink_map_reach(int32_t height) { return divide_up(height, 12); }

void inkmote_add_ink_map(const int8_t *columns, int32_t height, int32_t count, int8_t *out) {
  int32_t reach = inkmote_ink_map_reach(height), side = 2 * reach + 1;
  for (int32_t column = 0; column < count; column++, columns += height) {
    int32_t sums[INKMOTE_MAX_HEIGHT + 1] = {0};
    for (int32_t row = 0; row < height; row++) {
      sums[row + 1] = sums[row];
      for (int32_t x = -reach; x <= reach; x++)
        sums[row + 1] += columns[x * height + row] - INKMOTE_PAPER;
    }
    for (int32_t row = 0; row < height; row++) {
      int32_t around = sums[min32(row + reach + 1, height)] - sums[max32(row - reach, 0)];
      int32_t excess = (columns[row] - INKMOTE_PAPER) * side * side - around;
      *out++ = columns[row];
      *out++ = (int8_t)clamp32(INKMOTE_PAPER + excess * GAIN_TENTHS / (10 * side * side),
                               INKMOTE_PAPER, 127);
    }
  }
}
