/* Cells wait in a small store. When it is full, the lines that have ended leave it. If that is not
 * enough, the others leave as pieces, which the list of candidates joins again. */
#include "groups.h"

#include <stdlib.h>

#include "fit.h"

enum { WAITING, GROUPED, GONE };
enum { SIDE = INKMOTE_LEVEL_BLOCK / INKMOTE_CELL };
enum { REACH = 2 };         /* cells, which bridges one that was missed */
enum { ROWS_STORED = 3 };   /* of cells that are all text */
enum { LEAST_LOGIT = -12 }; /* of a cell that may be text: a chance of a third */
enum { SAME_LINE = 42 };    /* percent of the height; the next line is 130 or more away */
enum { WIDEST_STEP = 100 }; /* percent of the height; in small print, REACH would span a gutter */
enum { SAME_SIZE = 40 };    /* in INKMOTE_CELL_FINE of an octave */
enum { LEAST_SCORE = 24 };  /* of all of a group's cells together */

static int32_t capacity_for(int32_t level_width) {
  return ROWS_STORED * level_width / INKMOTE_CELL + 64;
}

size_t inkmote_groups_bytes(int32_t level_width) {
  return align16((size_t)capacity_for(level_width) *
                 (sizeof(inkmote_marked_cell) + sizeof(uint16_t)));
}

inkmote_groups inkmote_start_groups(const inkmote_level *level, int32_t widest_level, void *memory,
                                    inkmote_candidates *list) {
  inkmote_groups groups = {level, list, memory, NULL, 0, capacity_for(widest_level)};
  groups.members = (uint16_t *)(void *)(groups.cells + groups.capacity);
  return groups;
}

/* Both are in 1/16 pixel of the level. */
static inkmote_point place_of(const inkmote_marked_cell *cell) {
  const int32_t half = INKMOTE_CELL * INKMOTE_CELL_UNIT / 2;
  return (inkmote_point){(2 * cell->column + 1) * half + cell->says.to_x,
                         (2 * cell->row + 1) * half + cell->says.to_y};
}

static int32_t height_of(const inkmote_marked_cell *cell) {
  int32_t steps = cell->says.height + 2 * INKMOTE_CELL_FINE, part = steps % INKMOTE_CELL_FINE;
  int32_t power = 4096 + part * 42 + part * part * 11 / 32; /* 2 ^ part, within 0.3% */
  return INKMOTE_MIDDLE_HEIGHT * INKMOTE_CELL_UNIT * power >> (14 - steps / INKMOTE_CELL_FINE);
}

static inkmote_point halve_angle(int32_t cosine, int32_t sine) {
  int32_t length = length_of((inkmote_point){cosine, sine});
  return inkmote_direction_of(cosine >= 0 ? (inkmote_point){length + cosine, sine}
                                          : (inkmote_point){sine, length - cosine});
}

static bool comes_before(const inkmote_marked_cell *cell, int32_t row, int32_t column) {
  return cell->row / SIDE != row / SIDE ? cell->row < row : cell->column / SIDE < column / SIDE;
}

/* The first cell of the block that holds a place, or of a later block. */
static int32_t first_from(const inkmote_groups *groups, int32_t row, int32_t column) {
  int32_t low = 0;
  for (int32_t high = groups->count; low < high;) {
    int32_t middle = (low + high) / 2;
    if (comes_before(groups->cells + middle, row, column))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static int32_t add_neighbours(inkmote_groups *groups, const inkmote_marked_cell *cell,
                              int32_t members) {
  inkmote_point at = place_of(cell),
                way = halve_angle(16 * cell->says.cosine, 16 * cell->says.sine);
  int32_t most_aside = height_of(cell) * SAME_LINE / 100;
  int32_t most_ahead = height_of(cell) * WIDEST_STEP / 100;
  for (int32_t row = max32(cell->row - REACH, cell->row % SIDE); row <= cell->row + REACH;
       row += SIDE)
    for (int32_t index = first_from(groups, row, max32(cell->column - REACH, 0));
         index < groups->count &&
         comes_before(groups->cells + index, row, cell->column + REACH + SIDE);
         index++) {
      inkmote_marked_cell *other = groups->cells + index;
      if (other->mark != WAITING || abs(other->row - cell->row) > REACH ||
          abs(other->column - cell->column) > REACH ||
          abs(other->says.height - cell->says.height) > SAME_SIZE ||
          abs(along(minus(place_of(other), at), turned(way))) > most_aside ||
          abs(along(minus(place_of(other), at), way)) > most_ahead)
        continue;
      other->mark = GROUPED;
      groups->members[members++] = (uint16_t)index;
    }
  return members;
}

static inkmote_sample sample_member(const void *context, int32_t index) {
  const inkmote_groups *groups = context;
  const inkmote_marked_cell *cell = groups->cells + groups->members[index];
  /* A pixel of level 0 is 3 / 2 of the view's. */
  int32_t scale = 3 * PIXEL / 2 / INKMOTE_CELL_UNIT << groups->level->number;
  inkmote_point at = place_of(cell);
  return (inkmote_sample){{at.x * scale, at.y * scale},
                          height_of(cell) * scale,
                          min32(cell->says.is_text - LEAST_LOGIT, 3 * INKMOTE_CELL_UNIT) + 8};
}

static void propose(inkmote_groups *groups, int32_t members) {
  int32_t cosine = 0, sine = 0, score = 0, light = 0;
  for (int32_t index = 0; index < members; index++) {
    const inkmote_cell *says = &groups->cells[groups->members[index]].says;
    cosine += says->cosine, sine += says->sine, score += says->is_text - LEAST_LOGIT,
        light += says->light;
  }
  if (score < LEAST_SCORE) return;
  inkmote_point direction = halve_angle(16 * cosine, 16 * sine);
  inkmote_candidate line = inkmote_fit(sample_member, groups, members, direction);
  line.score = (uint8_t)(score / members);
  line.light = (int8_t)(light / members);
  for (int32_t station = START; groups->level->transposed && station <= END; station++)
    line.middle[station] = (inkmote_point){line.middle[station].y, line.middle[station].x};
  inkmote_add_candidate(groups->list, line);
}

/* Proposes the groups that end above `open_row`, and drops their cells. */
static void release(inkmote_groups *groups, int32_t open_row) {
  for (int32_t seed = 0; seed < groups->count; seed++) {
    if (groups->cells[seed].mark != WAITING) continue;
    int32_t members = 1, lowest = 0;
    groups->members[0] = (uint16_t)seed;
    groups->cells[seed].mark = GROUPED;
    for (int32_t done = 0; done < members; done++) {
      const inkmote_marked_cell *cell = groups->cells + groups->members[done];
      lowest = max32(lowest, cell->row);
      members = add_neighbours(groups, cell, members);
    }
    if (lowest >= open_row) continue;
    propose(groups, members);
    while (members--) groups->cells[groups->members[members]].mark = GONE;
  }
  int32_t kept = 0;
  for (int32_t index = 0; index < groups->count; index++)
    if (groups->cells[index].mark != GONE) {
      groups->cells[kept] = groups->cells[index];
      groups->cells[kept++].mark = WAITING;
    }
  groups->count = kept;
}

void inkmote_group_cells(void *context, int32_t block_row, int32_t first, int32_t count,
                         const inkmote_cell *cells) {
  inkmote_groups *groups = context;
  for (int32_t index = 0; index < count * INKMOTE_BLOCK_CELLS; index++) {
    if (cells[index].is_text <= LEAST_LOGIT) continue;
    if (groups->count == groups->capacity) {
      release(groups, block_row * SIDE - REACH);
      if (groups->count > groups->capacity * 3 / 4) release(groups, INT32_MAX);
    }
    int32_t within = index % INKMOTE_BLOCK_CELLS, block = first + index / INKMOTE_BLOCK_CELLS;
    groups->cells[groups->count++] =
        (inkmote_marked_cell){(uint16_t)(block_row * SIDE + within / SIDE),
                              (uint16_t)(block * SIDE + within % SIDE), cells[index], WAITING};
  }
}

void inkmote_finish_groups(inkmote_groups *groups) { release(groups, INT32_MAX); }
