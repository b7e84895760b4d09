#include "job.h"

#include <string.h>

#include "network/model.h"
#include "numbers.h"

/* A line's image borrows memory that only the LSTM will need. A page must outlast its lines, so
 * it lies past the reader's share, behind the list of them. */
static int place_image(job *self, bool is_page, size_t memory_bytes) {
  inkmote_reader *reader = &self->reader;
  size_t line_end = (size_t)(self->memory_end - self->memory);
  size_t start =
      (size_t)((uint8_t *)inkmote_end_of_feeding(reader, reader->placement.columns) - self->memory);
  if (is_page) {
    size_t frames = (size_t)((uint8_t *)reader->frames - self->memory);
    reader->frame_bytes = align16(
        max_size(line_end - frames, inkmote_page_bytes(self->image.width, self->image.height)));
    start = frames + reader->frame_bytes + LINK_PAGE_LINES * sizeof(inkmote_line);
  }
  /* A larger line is quicker to send as prepared columns, and leaves the board some memory. */
  if (!is_page) memory_bytes -= memory_bytes / 4;
  self->expected = (uint32_t)self->image.width * (uint32_t)self->image.height;
  if (start > memory_bytes || self->expected > memory_bytes - start) return LINK_NO_ROOM;
  if (is_page) self->lines = (inkmote_line *)(void *)(reader->frames + reader->frame_bytes);
  self->image.pixels = self->memory + start;
  self->memory_end = self->memory + max_size(line_end, start + self->expected);
  return LINK_OK;
}

int job_begin(job *self, const inkmote_reader *reader, const port_board *board,
              const link_begin *request) {
  int32_t width = request->placement.image_width, height = request->image_height,
          columns = request->placement.columns;
  *self = (job){.reader = *reader,
                .memory = board->memory,
                .image = {NULL, width, height, width, INKMOTE_GREY}};
  if (width < 1 || width > INKMOTE_MAX_SIDE || height < 0 || height > INKMOTE_MAX_SIDE)
    return LINK_MALFORMED;
  stopwatch_reset(&self->watch);
  self->reader.observer = &self->watch.observer;
  stopwatch_start(&self->watch);
  int status = inkmote_begin(&self->reader, &request->placement);
  stopwatch_stop(&self->watch);
  if (status != INKMOTE_OK) return status;
  memcpy(reader->allowed, request->allowed, sizeof request->allowed);
  self->memory_end = inkmote_end_of_line(reader, columns);
  self->expected = (uint32_t)(columns * reader->model->input.height);
  if (height) status = place_image(self, request->is_page, board->memory_bytes);
  self->takes_reads = status == LINK_OK;
  return status;
}

static int store(job *self, uint8_t byte) {
  if (self->received == self->expected) return LINK_MALFORMED;
  if (self->image.pixels) {
    ((uint8_t *)self->image.pixels)[self->received++] = byte;
    return LINK_OK;
  }
  uint32_t height = (uint32_t)self->reader.model->input.height;
  self->column[self->received++ % height] = (int8_t)byte;
  if (self->received % height) return LINK_OK;
  stopwatch_start(&self->watch);
  inkmote_status status = inkmote_feed(&self->reader, self->column, 1);
  stopwatch_stop(&self->watch);
  self->takes_reads = status == INKMOTE_OK;
  return status;
}

int job_take_runs(job *self, uint32_t offset, const uint8_t *runs, const uint8_t *end) {
  if (!self->takes_reads || offset != self->received) return LINK_OUT_OF_ORDER;
  int status = LINK_OK;
  while (runs < end && status == LINK_OK) {
    bool repeats = *runs > 127;
    int32_t count = repeats ? 257 - *runs : *runs + 1, bytes = repeats ? 1 : count;
    if (bytes > end - ++runs) return LINK_MALFORMED;
    for (int32_t index = 0; index < count && status == LINK_OK; index++)
      status = store(self, runs[repeats ? 0 : index]);
    runs += bytes;
  }
  return status;
}

static int read_single_line(job *self) {
  int32_t announced = self->reader.placement.columns;
  inkmote_status status = INKMOTE_OK;
  self->takes_reads = false;
  if (self->image.pixels) status = inkmote_feed_image(&self->reader, &self->image, NULL);
  if (status != INKMOTE_OK) return status;
  /* More columns than announced would have overwritten the image. */
  if (self->reader.placement.columns != announced) return LINK_MALFORMED;
  return inkmote_finish(&self->reader, &self->result);
}

static int read_page_line(job *self, uint32_t index, link_result *result) {
  if (index == 0) {
    inkmote_status status = inkmote_find_lines(&self->reader, &self->image, self->lines,
                                               LINK_PAGE_LINES, &self->line_count);
    if (status != INKMOTE_OK) self->line_count = 0;
    if (self->line_count == 0) return status;
  }
  if (index >= (uint32_t)self->line_count) return LINK_OUT_OF_ORDER;
  result->line_count = self->line_count;
  result->line = self->lines[index];
  return inkmote_read_line(&self->reader, &self->image, &result->line, &self->result);
}

int job_read(job *self, uint32_t index, link_result *result) {
  if (!self->takes_reads || self->received != self->expected) return LINK_OUT_OF_ORDER;
  const inkmote_reader *reader = &self->reader;
  self->result = (inkmote_result){.text = "", .confidence = INKMOTE_CERTAIN};
  self->result_bytes = 0;
  stopwatch_start(&self->watch);
  int status = self->lines ? read_page_line(self, index, result) : read_single_line(self);
  stopwatch_stop(&self->watch);
  if (status != LINK_OK) return status;
  memcpy(result->ticks, self->watch.ticks, sizeof result->ticks);
  result->macs = inkmote_frame_macs(reader->model) *
                 (uint32_t)inkmote_frame_count(reader->placement.columns, reader->model->stride);
  result->ram_bytes = (uint32_t)(self->memory_end - self->memory) + port_other_ram();
  result->logits_checksum = self->watch.logits_checksum;
  result->confidence = self->result.confidence;
  result->char_count = (uint32_t)self->result.char_count;
  result->text_bytes = (uint32_t)strlen(self->result.text);
  self->result_bytes = result->char_count * (uint32_t)sizeof(inkmote_char) + result->text_bytes;
  stopwatch_reset(&self->watch);
  return LINK_OK;
}
