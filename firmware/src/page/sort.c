#include "sort.h"

static void swap(uint8_t *a, uint8_t *b, size_t size) {
  for (; size--; a++, b++) {
    uint8_t held = *a;
    *a = *b, *b = held;
  }
}

/* Shell's sort. */
void inkmote_sort(void *items, int32_t count, size_t size, inkmote_precedes *precedes) {
  uint8_t *const first = items;
  for (size_t gap = (size_t)count / 2; gap; gap = gap == 2 ? 1 : gap * 5 / 11)
    for (size_t index = gap, step = gap * size; index < (size_t)count; index++)
      for (uint8_t *at = first + index * size; at >= first + step && precedes(at, at - step);
           at -= step)
        swap(at, at - step, size);
}
