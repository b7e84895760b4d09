#include "job.h"

#include <string.h>

enum { MOST_ALLOW_BYTES = 4 * INKMOTE_MAX_CLASSES };

static bool is_sound(const link_begin *request) {
  int32_t width = request->placement.image_width, height = request->image_height;
  return request->task <= LINK_PAGE && request->ink <= INKMOTE_LIGHT_INK && width >= 1 &&
         width <= INKMOTE_MAX_SIDE && height >= (request->task != LINK_COLUMNS) &&
         height <= INKMOTE_MAX_SIDE && request->allow_bytes >= 1 &&
         request->allow_bytes <= MOST_ALLOW_BYTES && request->pattern_bytes <= LINK_PATTERN_BYTES;
}

int job_begin(job *self, const inkmote_reader *fresh, const port_board *board,
              const link_begin *request) {
  if (!is_sound(request)) return LINK_MALFORMED;
  bool streams = request->task == LINK_COLUMNS;
  uint64_t stored = request->allow_bytes + request->pattern_bytes, room = board->memory_bytes;
  if (!streams)
    stored += (uint64_t)request->placement.image_width * (uint32_t)request->image_height;
  /* A larger line is quicker to send as prepared columns, and leaves the board some memory. */
  if (request->task == LINK_CROP) room -= room / 4;
  uint64_t pattern_at = stored + (-((uintptr_t)board->memory + stored) & 7);
  uint64_t taken = request->pattern_bytes ? pattern_at + sizeof(inkmote_pattern) : stored;
  if (taken + inkmote_describe(fresh).peak_bytes + request->extra_bytes > room) return LINK_NO_ROOM;
  *self = (job){.request = *request,
                .reader = *fresh,
                .memory = board->memory,
                .stored_bytes = (uint32_t)stored,
                .pattern = (inkmote_pattern *)(void *)(board->memory + pattern_at),
                .other_bytes = (size_t)taken,
                .reader_bytes = board->memory_bytes - (size_t)taken,
                .expected = (uint32_t)stored};
  inkmote_reader *reader = &self->reader;
  inkmote_status status = inkmote_use_memory(reader, board->memory + taken, self->reader_bytes);
  if (status == INKMOTE_OK) status = inkmote_expect_ink(reader, (inkmote_ink)request->ink);
  port_other_ram(); /* or an earlier job's stack would count for this one */
  stopwatch_reset(&self->watch, request->logits_checksum);
  inkmote_observe(reader, &self->watch.observer);
  if (status == INKMOTE_OK && streams) {
    stopwatch_start(&self->watch);
    status = inkmote_begin(reader, &request->placement);
    stopwatch_stop(&self->watch);
    self->expected +=
        (uint32_t)request->placement.columns * (uint32_t)inkmote_describe(reader).height;
  }
  self->takes_reads = status == INKMOTE_OK;
  return status;
}

static inkmote_status restrict_reader(job *self) {
  char *allow = (char *)self->memory, *expression = allow + self->request.allow_bytes;
  expression[-1] = allow[self->received - 1] = '\0';
  inkmote_status status = inkmote_allow(&self->reader, allow);
  if (status != INKMOTE_OK || !self->request.pattern_bytes) return status;
  status = inkmote_compile_pattern(self->pattern, *expression ? expression : NULL,
                                   (inkmote_check)self->request.check);
  return status == INKMOTE_OK ? inkmote_use_pattern(&self->reader, self->pattern) : status;
}

static int store(job *self, uint8_t byte, uint32_t height) {
  inkmote_status status = INKMOTE_OK;
  if (self->received == self->expected) return LINK_MALFORMED;
  if (self->received < self->stored_bytes) {
    self->memory[self->received++] = byte;
    if (self->received == self->request.allow_bytes + self->request.pattern_bytes)
      status = restrict_reader(self);
  } else {
    uint32_t row = (self->received++ - self->stored_bytes) % height;
    self->column[row] = (int8_t)byte;
    if (row + 1 < height) return LINK_OK;
    stopwatch_start(&self->watch);
    status = inkmote_feed(&self->reader, self->column, 1);
    stopwatch_stop(&self->watch);
  }
  self->takes_reads = status == INKMOTE_OK;
  return status;
}

int job_take_runs(job *self, uint32_t offset, const uint8_t *runs, const uint8_t *end) {
  if (!self->takes_reads || offset != self->received) return LINK_OUT_OF_ORDER;
  uint32_t height = (uint32_t)inkmote_describe(&self->reader).height;
  int status = LINK_OK;
  while (runs < end && status == LINK_OK) {
    bool repeats = *runs > 127;
    int32_t count = repeats ? 257 - *runs : *runs + 1, bytes = repeats ? 1 : count;
    if (bytes > end - ++runs) return LINK_MALFORMED;
    for (int32_t index = 0; index < count && status == LINK_OK; index++)
      status = store(self, runs[repeats ? 0 : index], height);
    runs += bytes;
  }
  return status;
}

static inkmote_status read_text(job *self) {
  const link_begin *request = &self->request;
  const inkmote_point *corners = request->has_region ? request->corners : NULL;
  int32_t width = request->placement.image_width;
  inkmote_image image = {self->memory + request->allow_bytes + request->pattern_bytes, width,
                         request->image_height, width, INKMOTE_GREY};
  self->page.line_count = -1;
  if (request->task == LINK_COLUMNS) return inkmote_finish(&self->reader, &self->page.result);
  if (request->task == LINK_CROP) {
    inkmote_status status = inkmote_read_region(&self->reader, &image, corners, &self->page.result);
    if (status != INKMOTE_SEVERAL_LINES) return status;
  }
  return inkmote_read_page(&self->reader, &image, corners, &self->page);
}

int job_read(job *self, link_result *result) {
  if (!self->takes_reads || self->received != self->expected) return LINK_OUT_OF_ORDER;
  self->takes_reads = false;
  stopwatch_start(&self->watch);
  inkmote_status status = read_text(self);
  stopwatch_stop(&self->watch);
  inkmote_facts facts = inkmote_describe(&self->reader);
  bool was_short = facts.peak_bytes > self->reader_bytes || status == INKMOTE_NO_MEMORY;
  if (was_short && self->request.task != LINK_COLUMNS) return LINK_NO_ROOM;
  if (status != INKMOTE_OK) return status;
  const inkmote_result *read = &self->page.result;
  *result = (link_result){
      .macs = facts.macs,
      .ram_bytes = (uint32_t)self->other_bytes + port_other_ram() +
                   (uint32_t)(was_short ? self->reader_bytes : facts.peak_bytes),
      .logits_checksum = self->watch.logits_checksum,
      .confidence = read->confidence,
      .char_count = (uint32_t)read->char_count,
      .text_bytes = (uint32_t)strlen(read->text),
      .evidence = read->evidence,
      .line_count = self->page.line_count,
      .matched = read->matched,
      .crowded = self->page.crowded,
  };
  memcpy(result->ticks, self->watch.ticks, sizeof result->ticks);
  self->result_bytes = result->char_count * (uint32_t)sizeof(inkmote_char) + result->text_bytes;
  if (self->page.line_count < 0) self->page.line_count = 0;
  return LINK_OK;
}
