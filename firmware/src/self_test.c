#include "self_test.h"

#include "crc32.h"
#include "find/rows.h"
#include "network/layout.h"

enum { PATTERN_FRAMES = 19 }; /* more than a tile, and not a whole number of blocks */
enum { TEST_SIDE = 16 };      /* of the finder's pattern */

static int8_t test_pattern(int32_t x, int32_t y) {
  return (int8_t)((x * x + 3 * x * y + 5 * y * y) % 256 - 128);
}

static void add_logits(void *checksum, const int8_t *logits, int32_t classes) {
  *(uint32_t *)checksum = inkmote_crc32(*(uint32_t *)checksum, logits, (size_t)classes);
}

inkmote_status inkmote_test_reader(inkmote_reader *reader, uint32_t *checksum) {
  inkmote_placement placement = {0, 65536, 1, PATTERN_FRAMES * reader->model->stride};
  const inkmote_observer *users = reader->observer, observer = {NULL, add_logits, checksum};
  inkmote_result result;
  *checksum = 0;
  reader->observer = &observer;
  inkmote_status status = inkmote_begin(reader, &placement);
  for (int32_t x = 0; x < placement.columns && status == INKMOTE_OK; x++) {
    int8_t column[INKMOTE_MAX_HEIGHT];
    for (int32_t y = 0; y < reader->model->input.height; y++) column[y] = test_pattern(x, y);
    status = inkmote_feed(reader, column, 1);
  }
  if (status == INKMOTE_OK) status = inkmote_finish(reader, &result);
  reader->observer = users;
  return status;
}

static void add_cells(void *checksum, int32_t block_row, int32_t first, int32_t count,
                      const inkmote_cell *cells) {
  (void)block_row, (void)first;
  size_t bytes = (size_t)count * INKMOTE_BLOCK_CELLS * sizeof *cells;
  *(uint32_t *)checksum = inkmote_crc32(*(uint32_t *)checksum, cells, bytes);
}

inkmote_status inkmote_test_finder(inkmote_reader *reader, uint32_t *checksum) {
  inkmote_rows rows;
  void *memory;
  *checksum = 0;
  inkmote_status status =
      inkmote_load_finder(reader, inkmote_rows_bytes(reader->finder, TEST_SIDE), &memory);
  if (status != INKMOTE_OK) return status;
  inkmote_start_rows(&rows, reader, TEST_SIDE, memory, add_cells, checksum);
  for (int32_t y = 0; y < TEST_SIDE; y++) {
    int8_t row[TEST_SIDE];
    for (int32_t x = 0; x < TEST_SIDE; x++) row[x] = (int8_t)(test_pattern(x, y) / 2);
    inkmote_push_row(&rows, row);
  }
  return inkmote_finish_rows(&rows) ? INKMOTE_OK : INKMOTE_ENGINE_FAILED;
}

inkmote_status inkmote_self_test(inkmote_reader *reader) {
  uint32_t checksum;
  if (!reader->model) return INKMOTE_BAD_MODEL;
  inkmote_status status = inkmote_test_reader(reader, &checksum);
  if (status != INKMOTE_OK) return status;
  if (checksum != reader->model->self_test) return INKMOTE_SELF_TEST_FAILED;
  if (!reader->finder) return INKMOTE_OK;
  status = inkmote_test_finder(reader, &checksum);
  if (status != INKMOTE_OK) return status;
  return checksum == reader->finder->self_test ? INKMOTE_OK : INKMOTE_SELF_TEST_FAILED;
}
