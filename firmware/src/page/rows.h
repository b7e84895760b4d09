/* Cuts one column of a sheet into lines. */
#ifndef INKMOTE_ROWS_H
#define INKMOTE_ROWS_H

#include "sheet.h"

typedef struct {
  const inkmote_view *view;
  const inkmote_sheet *sheet;
  inkmote_line *lines;
  int32_t capacity;
  int32_t count; /* goes on past the capacity */
} line_list;

void inkmote_list_lines(line_list *list, inkmote_area column);

#endif
