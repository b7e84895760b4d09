/* Reading whole pictures. */
#include "page.h"

#include "survey.h"

size_t inkmote_page_bytes(int32_t width, int32_t height) {
  width = clamp32(width, 0, INKMOTE_MAX_SIDE);
  height = clamp32(height, 0, INKMOTE_MAX_SIDE);
  return INKMOTE_PAGE_BYTES(width, height);
}

inkmote_status inkmote_open_view(inkmote_reader *reader, const inkmote_image *image,
                                 const inkmote_point *corners, inkmote_view *view) {
  inkmote_strip region;
  if (!reader->model) return INKMOTE_BAD_MODEL;
  reader->kept = reader->end;
  inkmote_status status = inkmote_view_of(image, NULL, view);
  if (status != INKMOTE_OK || !corners) return status;
  if (!inkmote_strip_of_corners(corners, &region) || !inkmote_is_near(image, &region))
    return INKMOTE_BAD_REGION;
  return inkmote_view_of(image, &region, view);
}

inkmote_status inkmote_read_page(inkmote_reader *reader, const inkmote_image *image,
                                 const inkmote_point *corners, inkmote_page *page) {
  inkmote_view view;
  inkmote_survey survey;
  *page = (inkmote_page){.result.text = ""};
  inkmote_status status = inkmote_open_view(reader, image, corners, &view);
  if (status == INKMOTE_OK) status = inkmote_start_survey(reader, &view, 0, &survey);
  if (status == INKMOTE_OK) status = inkmote_read_survey(&survey);
  if (status == INKMOTE_OK) status = inkmote_assemble(&survey, &reader->tuning, page);
  reader->kept = reader->end;
  return status;
}

inkmote_status inkmote_find_lines(inkmote_reader *reader, const inkmote_image *image,
                                  inkmote_line *lines, int32_t capacity, int32_t *count) {
  inkmote_page page;
  inkmote_status status = inkmote_read_page(reader, image, NULL, &page);
  *count = page.line_count;
  for (int32_t index = 0; index < min32(page.line_count, capacity); index++) {
    lines[index] = page.lines[index];
    lines[index].result = (inkmote_result){.text = ""};
  }
  return page.line_count > capacity ? INKMOTE_TOO_MANY_LINES : status;
}
