#include "crc32.h"
#include "network/layout.h"
#include "page/page.h"

enum { PATTERN_FRAMES = 19 }; /* more than a tile, and not a whole number of blocks */

inkmote_decoder inkmote_decoder_of(const inkmote_reader *reader) {
  const inkmote_model *model = reader->model;
  const inkmote_tables *tables = model_at(model, model->tables);
  return (inkmote_decoder){model_at(model, model->alphabet),
                           tables->odds,
                           reader->allowed,
                           model->classes,
                           model->stride,
                           model->input.mirrored};
}

inkmote_status inkmote_allow(inkmote_reader *reader, const char *characters) {
  if (!reader->model) return INKMOTE_BAD_MODEL;
  inkmote_decoder decoder = inkmote_decoder_of(reader);
  return inkmote_parse_allowed(&decoder, characters, reader->allowed);
}

inkmote_status inkmote_read_line(inkmote_reader *reader, const inkmote_image *page,
                                 const inkmote_line *line, inkmote_result *result) {
  *result = (inkmote_result){.text = ""};
  inkmote_status status = inkmote_feed_image(reader, page, line);
  return status == INKMOTE_OK ? inkmote_finish(reader, result) : status;
}

inkmote_status inkmote_read(inkmote_reader *reader, const inkmote_image *image,
                            inkmote_result *result) {
  return inkmote_read_line(reader, image, NULL, result);
}

inkmote_status inkmote_find_lines(inkmote_reader *reader, const inkmote_image *page,
                                  inkmote_line *lines, int32_t capacity, int32_t *count) {
  *count = 0;
  if (!reader->model) return INKMOTE_BAD_MODEL;
  if (inkmote_page_bytes(page->width, page->height) > reader->frame_bytes) return INKMOTE_NO_MEMORY;
  enter_stage(reader, INKMOTE_STAGE_PREPARE);
  return inkmote_split_page(page, reader->model->input.mirrored, reader->frames, lines, capacity,
                            count);
}

static void add_to_checksum(void *checksum, const int8_t *logits, int32_t classes) {
  *(uint32_t *)checksum = inkmote_crc32(*(uint32_t *)checksum, logits, (size_t)classes);
}

inkmote_status inkmote_pattern_checksum(inkmote_reader *reader, uint32_t *checksum) {
  if (!reader->model) return INKMOTE_BAD_MODEL;
  inkmote_placement placement = {0, 65536, 1, PATTERN_FRAMES * reader->model->stride};
  const inkmote_observer *users = reader->observer, observer = {NULL, add_to_checksum, checksum};
  inkmote_result result;
  *checksum = 0;
  reader->observer = &observer;
  inkmote_status status = inkmote_begin(reader, &placement);
  for (int32_t x = 0; x < placement.columns && status == INKMOTE_OK; x++) {
    int8_t column[INKMOTE_MAX_HEIGHT];
    for (int32_t y = 0; y < reader->model->input.height; y++)
      column[y] = (int8_t)((x * x + 3 * x * y + 5 * y * y) % 256 - 128);
    status = inkmote_feed(reader, column, 1);
  }
  if (status == INKMOTE_OK) status = inkmote_finish(reader, &result);
  reader->observer = users;
  return status;
}

inkmote_status inkmote_self_test(inkmote_reader *reader) {
  uint32_t checksum;
  inkmote_status status = inkmote_pattern_checksum(reader, &checksum);
  if (status != INKMOTE_OK) return status;
  return checksum == reader->model->self_test ? INKMOTE_OK : INKMOTE_SELF_TEST_FAILED;
}
