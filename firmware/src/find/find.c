/* The network looks at each level of a pyramid, for capitals of about one octave of sizes. */
#include "../network/layout.h"
#include "fit.h"
#include "gaps.h"
#include "groups.h"
#include "rows.h"

enum { LEAST_SIDE = 5 }; /* pixels of a level that can still show a letter */

/* From the view's coordinates to the image's. */
static void place_candidate(const inkmote_view *view, inkmote_candidate *line) {
  inkmote_strip capitals = inkmote_capitals_of(line);
  inkmote_place_strip(view, &capitals);
  int32_t first = length_of(minus(capitals.bottom[START], capitals.top[START]));
  int32_t last = length_of(minus(capitals.bottom[END], capitals.top[END]));
  for (int32_t station = START; station <= END; station++)
    line->middle[station] = centre_of(&capitals, station);
  line->height = max32(inkmote_strip_height(&capitals), PIXEL);
  line->taper = (int8_t)scaled(last - first, 127, max32(first + last, 1));
}

inkmote_status inkmote_find(inkmote_reader *reader, const inkmote_view *view, int32_t first_level,
                            inkmote_candidates *list) {
  if (!reader->finder) return INKMOTE_NO_FINDER;
  int32_t span = INKMOTE_FINDER_SPAN(view->width, view->height);
  int32_t widest = inkmote_level_side(span, first_level);
  size_t level_bytes = inkmote_level_bytes(span, first_level),
         group_bytes = inkmote_groups_bytes(widest);
  size_t row_bytes = inkmote_rows_bytes(reader->finder, widest);
  void *memory;
  inkmote_status status =
      inkmote_load_finder(reader, level_bytes + group_bytes + row_bytes + (size_t)widest, &memory);
  if (status != INKMOTE_OK) return status;
  int8_t *for_groups = (int8_t *)memory + level_bytes, *for_rows = for_groups + group_bytes;
  int8_t *row = for_rows + row_bytes;
  for (int32_t number = first_level;
       2 * min32(view->width, view->height) >= LEAST_SIDE * 3 << number; number++) {
    enter_stage(reader, INKMOTE_STAGE_FIND);
    inkmote_level level = inkmote_open_level(view, number, span != view->width, memory);
    inkmote_groups groups = inkmote_start_groups(&level, widest, for_groups, list);
    inkmote_rows rows;
    inkmote_start_rows(&rows, reader, level.width, for_rows, inkmote_group_cells, &groups);
    while (level.next_row < level.height) {
      inkmote_level_rows(&level, 1, row);
      inkmote_push_row(&rows, row);
    }
    if (!inkmote_finish_rows(&rows)) return INKMOTE_ENGINE_FAILED;
    inkmote_finish_groups(&groups);
  }
  inkmote_split_at_gaps(view, list);
  for (int32_t index = 0; view->warped && index < list->count; index++)
    place_candidate(view, list->items + index);
  return INKMOTE_OK;
}
