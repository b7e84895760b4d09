#include <string.h>

#include "../pixels/strip.h"
#include "fields.h"

enum { STANDS_OUT = 125 }; /* percent of another match's height, at which one is the display */

static void take_result(const inkmote_result *result, inkmote_value *value) {
  size_t bytes = strlen(result->text) + 1;
  if (bytes == 1 || bytes > sizeof value->text) return;
  memcpy(value->text, result->text, bytes);
  value->confidence = result->confidence;
  value->status = INKMOTE_VALUE_OK;
}

static int32_t height_of(const inkmote_line *line) {
  return length_of(minus(line->corners[3], line->corners[0]));
}

static void take_largest(const inkmote_page *page, inkmote_value *value) {
  const inkmote_line *largest = page->lines, *const end = page->lines + page->line_count;
  if (!page->line_count) return;
  for (const inkmote_line *line = page->lines; line < end; line++)
    if (height_of(line) > height_of(largest)) largest = line;
  take_result(&largest->result, value);
  for (const inkmote_line *line = page->lines; line < end; line++)
    if (height_of(line) * STANDS_OUT > height_of(largest) * 100 &&
        strcmp(line->result.text, largest->result.text))
      value->status = INKMOTE_AMBIGUOUS;
}

static inkmote_status read_text(inkmote_reader *reader, const inkmote_image *frame,
                                const inkmote_point *corners, inkmote_value *value) {
  inkmote_page page;
  inkmote_status status =
      corners ? inkmote_read_region(reader, frame, corners, &page.result) : INKMOTE_SEVERAL_LINES;
  if (status == INKMOTE_OK) take_result(&page.result, value);
  if (status != INKMOTE_SEVERAL_LINES) return status;
  status = inkmote_read_page(reader, frame, corners, &page);
  take_largest(&page, value);
  return status;
}

/* Where the frame's edge cuts a region, what is left of its number would read well. */
static bool is_in_frame(const inkmote_image *frame, const inkmote_point *corners) {
  int32_t slack = length_of(minus(corners[3], corners[0])) / 4;
  for (const inkmote_point *at = corners; at < corners + 4; at++)
    if (min32(min32(at->x, frame->width - at->x), min32(at->y, frame->height - at->y)) < -slack)
      return false;
  return true;
}

inkmote_status inkmote_read_field(inkmote_reader *reader, const inkmote_image *frame,
                                  const inkmote_field *field, const inkmote_motion *motion,
                                  inkmote_value *value) {
  inkmote_point corners[4];
  inkmote_pattern pattern;
  *value = (inkmote_value){.status = INKMOTE_NOT_ALIGNED};
  for (int32_t corner = 0; corner < 4; corner++)
    corners[corner] = inkmote_follow(frame, motion, field->corners[corner]);
  if (field->has_region && (!motion->found || !is_in_frame(frame, corners))) return INKMOTE_OK;
  value->status = INKMOTE_NO_MATCH;
  const inkmote_pattern *users_pattern = reader->pattern;
  int32_t users_ink = reader->settings.ink;
  bool matches = field->pattern || field->check;
  inkmote_status status =
      matches ? inkmote_compile_pattern(&pattern, field->pattern, field->check) : INKMOTE_OK;
  if (status == INKMOTE_OK) status = inkmote_use_pattern(reader, matches ? &pattern : NULL);
  if (status == INKMOTE_OK) status = inkmote_expect_ink(reader, field->ink);
  if (status == INKMOTE_OK)
    status = read_text(reader, frame, field->has_region ? corners : NULL, value);
  reader->pattern = users_pattern;
  reader->settings.ink = users_ink;
  return status;
}

inkmote_status inkmote_read_fields(inkmote_reader *reader, const inkmote_image *frame,
                                   const inkmote_fields *fields, uint32_t seconds,
                                   inkmote_field_state *states, inkmote_value *values) {
  inkmote_motion motion;
  for (int32_t index = 0; index < fields->count; index++)
    values[index] = (inkmote_value){.status = INKMOTE_NO_MATCH};
  inkmote_status status = inkmote_align(reader, frame, fields->reference, &motion);
  for (int32_t index = 0; index < fields->count && status == INKMOTE_OK; index++) {
    status = inkmote_read_field(reader, frame, fields->fields + index, &motion, values + index);
    inkmote_accept_or_refuse(fields->fields + index, seconds, states + index, values + index);
  }
  return status;
}

const char *inkmote_status_name(inkmote_value_status status) {
  switch (status) {
    case INKMOTE_VALUE_OK: return "ok";
    case INKMOTE_NOT_ALIGNED: return "not-aligned";
    case INKMOTE_NO_MATCH: return "no-match";
    case INKMOTE_AMBIGUOUS: return "ambiguous";
    case INKMOTE_UNSURE: return "unsure";
    case INKMOTE_NOT_A_NUMBER: return "not-a-number";
    case INKMOTE_OUT_OF_RANGE: return "out-of-range";
    case INKMOTE_FELL: return "fell";
    case INKMOTE_ROSE_TOO_FAST: return "rose-too-fast";
    case INKMOTE_AWAITING_AGREEMENT: return "awaiting-agreement";
  }
  return "unknown";
}
