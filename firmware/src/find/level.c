/* A pixel becomes (grey - mean) / (deviation + QUIET). Mean and deviation are taken over the four
 * blocks around each corner of a block, and are interpolated between the corners. */
#include "level.h"

#include <string.h>

#include "../pixels/grey.h"

enum { BLOCK = INKMOTE_LEVEL_BLOCK, FEW_TAPS = 3, MANY_TAPS = 6 };
enum { QUIET = 5 }; /* greys; keeps a sensor's grain from looking like ink */
enum { FLAT = 2 };  /* greys; a smaller deviation gives exact zeros, which cost less to convolve */

typedef struct {
  uint32_t greys, squares;
} block_sums;

typedef struct {
  int32_t mean; /* Q4 */
  int32_t gain; /* Q8 */
} corner;

/* Two rows of blocks are held at a time, and take turns. */
typedef struct {
  block_sums *sums[2];
  corner *corners[2];
  uint8_t *greys[2];
  uint16_t *column_sums;
} level_memory;

int32_t inkmote_level_side(int32_t view_side, int32_t number) {
  return divide_up(divide_up(2 * view_side, 3 << number), BLOCK) * BLOCK;
}

size_t inkmote_level_bytes(int32_t span, int32_t first_level) {
  size_t width = (size_t)inkmote_level_side(span, first_level), corners = width / BLOCK + 1;
  /* A level's padding may reach up to a block past the view. */
  size_t taps = (size_t)(span + MANY_TAPS * BLOCK);
  return align16(2 * corners * (sizeof(block_sums) + sizeof(corner)) + 2 * BLOCK * width +
                 taps * sizeof(uint16_t));
}

static level_memory memory_of(const inkmote_level *level) {
  int32_t corners = level->width / BLOCK + 1;
  block_sums *sums = level->memory;
  corner *first = (corner *)(sums + 2 * corners);
  uint8_t *greys = (uint8_t *)(first + 2 * corners);
  return (level_memory){{sums, sums + corners},
                        {first, first + corners},
                        {greys, greys + BLOCK * level->width},
                        (uint16_t *)(void *)(greys + 2 * BLOCK * level->width)};
}

static ALWAYS_INLINE void add_row(const inkmote_view *view, bool plain, bool transposed, int32_t y,
                                  int32_t step, int32_t count, uint16_t *restrict sums) {
  const inkmote_view copy = *view;
  for (int32_t index = 0; index < count; index++)
    sums[index] = (uint16_t)(sums[index] + (transposed ? grey_at(&copy, plain, y, index * step)
                                                       : grey_at(&copy, plain, index * step, y)));
}

static ALWAYS_INLINE void average(const uint16_t *restrict sums, int32_t taps, int32_t width,
                                  uint8_t *restrict greys) {
  for (int32_t x = 0; x < width; x++, sums += taps) {
    uint32_t sum = 0;
    for (int32_t tap = 0; tap < taps; tap++) sum += sums[tap];
    greys[x] = (uint8_t)((sum * (65536u / (uint32_t)(taps * taps)) + 32768) >> 16);
  }
}

/* Level 0 makes two pixels of three. From level 3 on, only every few pixels are taken. */
static void shrink_row(const inkmote_level *level, int32_t y, uint16_t *sums, uint8_t *greys) {
  const inkmote_view *view = level->view;
  int32_t number = level->number, taps = number < 2 ? FEW_TAPS : MANY_TAPS;
  bool transposed = level->transposed;
  int32_t step = number < 2 ? 1 : 1 << (number - 2);
  int32_t count = divide_up(transposed ? view->height : view->width, step);
  memset(sums, 0, (size_t)count * sizeof *sums);
  for (int32_t tap = 0; tap < taps; tap++) {
    int32_t row = min32((y * taps + tap) * step >> (number == 0),
                        (transposed ? view->width : view->height) - 1);
    if (is_plain(view) && step == 1 && !transposed)
      add_row(view, true, false, row, 1, count, sums);
    else if (is_plain(view))
      add_row(view, true, transposed, row, step, count, sums);
    else
      add_row(view, false, transposed, row, step, count, sums);
  }
  for (int32_t index = count; index < level->width * taps >> (number == 0); index++)
    sums[index] = sums[count - 1];
  if (number > 1) average(sums, MANY_TAPS, level->width, greys);
  if (number == 1) average(sums, FEW_TAPS, level->width, greys);
  for (int32_t x = 0; number == 0 && x < level->width; x += 2, sums += 3) {
    greys[x] = (uint8_t)(((2u * sums[0] + sums[1]) * (65536 / 9) + 32768) >> 16);
    greys[x + 1] = (uint8_t)(((2u * sums[2] + sums[1]) * (65536 / 9) + 32768) >> 16);
  }
}

static void load_blocks(const inkmote_level *level, const level_memory *memory, int32_t block_row) {
  uint8_t *greys = memory->greys[block_row & 1];
  for (int32_t y = 0; y < BLOCK; y++)
    shrink_row(level, block_row * BLOCK + y, memory->column_sums, greys + y * level->width);
  for (int32_t block = 0; block < level->width / BLOCK; block++, greys += BLOCK) {
    uint32_t sum = 0, squares = 0;
    for (int32_t y = 0; y < BLOCK; y++)
      for (int32_t x = 0; x < BLOCK; x++) {
        uint32_t grey = greys[y * level->width + x];
        sum += grey;
        squares += grey * grey;
      }
    memory->sums[block_row & 1][block] = (block_sums){sum, squares};
  }
}

static void measure_corners(const block_sums *above, const block_sums *below, int32_t blocks,
                            corner *corners) {
  for (int32_t right = 0; right <= blocks; right++) {
    int32_t a = max32(right - 1, 0), b = min32(right, blocks - 1);
    uint32_t sum = above[a].greys + above[b].greys + below[a].greys + below[b].greys;
    uint32_t variance = above[a].squares + above[b].squares + below[a].squares + below[b].squares -
                        (sum * sum >> 8); /* Q8 */
    int32_t gain = variance < FLAT * FLAT * 256
                       ? 0
                       : INKMOTE_LEVEL_SPREAD * 4096 / (square_root(variance) + QUIET * 16);
    corners[right] = (corner){(int32_t)(sum >> 4), gain};
  }
}

inkmote_level inkmote_open_level(const inkmote_view *view, int32_t number, bool transposed,
                                 void *memory) {
  int32_t width = inkmote_level_side(transposed ? view->height : view->width, number);
  int32_t height = inkmote_level_side(transposed ? view->width : view->height, number);
  inkmote_level level = {view, number, transposed, width, height, 0, memory};
  level_memory parts = memory_of(&level);
  load_blocks(&level, &parts, 0);
  measure_corners(parts.sums[0], parts.sums[0], level.width / BLOCK, parts.corners[0]);
  return level;
}

/* At pixel `index` of a block, times 2 * BLOCK. */
static inline int32_t blend(int32_t from, int32_t to, int32_t index) {
  return from * 2 * BLOCK + (to - from) * (2 * index + 1);
}

static void even_out(const uint8_t *restrict greys, const corner *upper, const corner *lower,
                     int32_t y, int32_t blocks, int8_t *restrict out) {
  for (; blocks--; upper++, lower++, greys += BLOCK, out += BLOCK) {
    corner left = {blend(upper[0].mean, lower[0].mean, y), blend(upper[0].gain, lower[0].gain, y)};
    corner right = {blend(upper[1].mean, lower[1].mean, y), blend(upper[1].gain, lower[1].gain, y)};
    if (!left.gain && !right.gain) {
      memset(out, 0, BLOCK);
      continue;
    }
    for (int32_t x = 0; x < BLOCK; x++) {
      int32_t excess = greys[x] * 16 - (blend(left.mean, right.mean, x) >> 8);
      int32_t gain = blend(left.gain, right.gain, x) >> 8;
      out[x] = (int8_t)clamp32((excess * gain + 2048) >> 12, -127, 127);
    }
  }
}

static int32_t shown_side(const inkmote_level *level, bool of_height) {
  return divide_up(2 * (of_height ? level->view->height : level->view->width), 3 << level->number);
}

void inkmote_level_rows(inkmote_level *level, int32_t count, int8_t *rows) {
  level_memory memory = memory_of(level);
  for (int32_t blocks = level->width / BLOCK; count--; level->next_row++, rows += level->width) {
    int32_t block_row = level->next_row / BLOCK, y = level->next_row % BLOCK, now = block_row & 1;
    bool is_last = (block_row + 1) * BLOCK == level->height;
    if (y == 0 && !is_last) load_blocks(level, &memory, block_row + 1);
    if (y == 0)
      measure_corners(memory.sums[now], memory.sums[is_last ? now : !now], blocks,
                      memory.corners[!now]);
    even_out(memory.greys[now] + y * level->width, memory.corners[now], memory.corners[!now], y,
             blocks, rows);
    /* Past the view its edge repeats, which would draw out letters that touch it. */
    int32_t shown = level->next_row < shown_side(level, !level->transposed)
                        ? shown_side(level, level->transposed)
                        : 0;
    memset(rows + shown, 0, (size_t)(level->width - shown));
  }
}
