/* Runs the finder's network over a level, a row at a time. */
#ifndef INKMOTE_ROWS_H
#define INKMOTE_ROWS_H

#include "../network/cells.h"
#include "../network/model.h"

/* Takes the cells of a row of blocks, as [block][row][column], from the `first` block on. */
typedef void inkmote_take_cells(void *context, int32_t block_row, int32_t first, int32_t count,
                                const inkmote_cell *cells);

typedef struct {
  inkmote_reader *reader;
  int32_t width;
  int8_t *inputs[INKMOTE_MAX_FINDER_LAYERS];
  int32_t received[INKMOTE_MAX_FINDER_LAYERS]; /* rows, padding included */
  int8_t *outputs;
  inkmote_take_cells *take;
  void *context;
  bool failed;
} inkmote_rows;

size_t inkmote_rows_bytes(const inkmote_model *finder, int32_t width);

/* The engine must have the finder loaded. `memory` is 16-byte aligned. */
void inkmote_start_rows(inkmote_rows *rows, inkmote_reader *reader, int32_t width, void *memory,
                        inkmote_take_cells *take, void *context);
void inkmote_push_row(inkmote_rows *rows, const int8_t *row);

/* False if the engine failed at any time. */
bool inkmote_finish_rows(inkmote_rows *rows);

#endif
