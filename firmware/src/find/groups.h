/* Gathers the cells that one line passes through into a candidate. */
#ifndef INKMOTE_GROUPS_H
#define INKMOTE_GROUPS_H

#include "candidates.h"
#include "level.h"

typedef struct {
  uint16_t row;
  uint16_t column;
  inkmote_cell says;
  uint8_t mark;
} inkmote_marked_cell;

typedef struct {
  const inkmote_level *level;
  inkmote_candidates *list;
  inkmote_marked_cell *cells; /* a block at a time, row by row */
  uint16_t *members;
  int32_t count;
  int32_t capacity;
} inkmote_groups;

size_t inkmote_groups_bytes(int32_t level_width);
inkmote_groups inkmote_start_groups(const inkmote_level *level, int32_t widest_level, void *memory,
                                    inkmote_candidates *list);

/* An inkmote_take_cells, with the groups as its context. */
void inkmote_group_cells(void *context, int32_t block_row, int32_t first, int32_t count,
                         const inkmote_cell *cells);
void inkmote_finish_groups(inkmote_groups *groups);

#endif
