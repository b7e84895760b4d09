#include "server.h"

#include <string.h>

void server_init(server *self, const port_board *board, const void *model_image, size_t model_bytes,
                 const inkmote_engine *const *engines) {
  uint32_t least_ticks = 0;
  *self = (server){.board = board, .self_test = INKMOTE_ENGINE_FAILED};
  for (; *engines; engines++) {
    inkmote_reader *reader = &self->job.reader; /* unused so far, and no burden on the stack */
    inkmote_status status = inkmote_init(reader, model_image, model_bytes, *engines, board->memory,
                                         board->memory_bytes);
    port_yield();
    uint32_t start = port_ticks();
    if (status == INKMOTE_OK) status = inkmote_self_test(reader);
    uint32_t ticks = port_ticks() - start;
    if (self->self_test == INKMOTE_OK && (status != INKMOTE_OK || ticks >= least_ticks)) continue;
    self->reader = *reader;
    self->self_test = status;
    least_ticks = ticks;
  }
  inkmote_use_memory(&self->reader, board->memory, board->memory_bytes);
}

static int answer(server *self, const void *payload, size_t bytes) {
  memcpy(self->reply.payload, payload, bytes);
  self->reply.payload_bytes = bytes;
  return LINK_OK;
}

static int greet(server *self) {
  const port_board *board = self->board;
  inkmote_facts facts = inkmote_describe(&self->reader);
  link_hello hello = {
      .version = LINK_VERSION,
      .model_checksum = facts.checksum,
      .self_test = self->self_test,
      .max_columns = inkmote_max_columns(&self->reader),
      .flash_bytes = board->flash_bytes,
      .counts_instructions = board->counts_instructions,
      .clock_hz = board->clock_hz,
  };
  strncpy(hello.board, board->name, LINK_NAME - 1);
  strncpy(hello.engine, facts.engine, LINK_NAME - 1);
  return answer(self, &hello, sizeof hello);
}

static int begin(server *self, const link_message *request) {
  link_begin wanted;
  self->job = (job){0};
  if (request->payload_bytes != sizeof wanted) return LINK_MALFORMED;
  memcpy(&wanted, request->payload, sizeof wanted);
  if (self->self_test != INKMOTE_OK) return self->self_test;
  if (wanted.model_checksum != inkmote_describe(&self->reader).checksum) return LINK_OTHER_MODEL;
  return job_begin(&self->job, &self->reader, self->board, &wanted);
}

static int read_text(server *self) {
  link_result result = {0};
  int status = job_read(&self->job, &result);
  return status == LINK_OK ? answer(self, &result, sizeof result) : status;
}

static int describe_line(server *self, uint32_t index) {
  const inkmote_page *page = &self->job.page;
  if (!self->job.result_bytes || index >= (uint32_t)page->line_count) return LINK_OUT_OF_ORDER;
  const inkmote_line *line = page->lines + index;
  link_line sent = {.box = {line->x, line->y, line->width, line->height},
                    .first_char = (uint32_t)(line->result.chars - page->result.chars),
                    .char_count = (uint32_t)line->result.char_count,
                    .confidence = line->result.confidence};
  memcpy(sent.corners, line->corners, sizeof sent.corners);
  return answer(self, &sent, sizeof sent);
}

static int fetch(server *self, uint32_t offset) {
  if (offset >= self->job.result_bytes) return LINK_OUT_OF_ORDER;
  uint32_t left = self->job.result_bytes - offset;
  return answer(self, (const uint8_t *)self->job.page.result.chars + offset,
                left < LINK_PAYLOAD ? left : LINK_PAYLOAD);
}

static int capture(server *self, uint32_t wishes) {
  const port_camera *camera = self->board->camera;
  if (!camera) return LINK_NO_CAMERA;
  self->has_picture = camera->take(wishes & LINK_LIT, wishes & LINK_FLIPPED);
  return self->has_picture ? LINK_OK : LINK_NO_PICTURE;
}

static int fetch_picture(server *self, uint32_t offset) {
  if (!self->has_picture) return LINK_OUT_OF_ORDER;
  self->reply.payload_bytes = self->board->camera->copy(offset, self->reply.payload, LINK_PAYLOAD);
  return LINK_OK;
}

static int dispatch(server *self, const link_message *request) {
  uint32_t place; /* the other requests start with a number */
  if (request->header.type == LINK_HELLO) return greet(self);
  if (request->header.type == LINK_BEGIN) return begin(self, request);
  if (request->header.type == LINK_READ) return read_text(self);
  if (request->payload_bytes < sizeof place) return LINK_MALFORMED;
  memcpy(&place, request->payload, sizeof place);
  switch (request->header.type) {
    case LINK_DATA:
      return job_take_runs(&self->job, place, request->payload + sizeof place,
                           request->payload + request->payload_bytes);
    case LINK_LINE: return describe_line(self, place);
    case LINK_FETCH: return fetch(self, place);
    case LINK_CAPTURE: return capture(self, place);
    case LINK_PICTURE: return fetch_picture(self, place);
    default: return LINK_MALFORMED;
  }
}

void server_take(server *self, uint8_t byte) {
  const link_message *request = &self->parser.message;
  frame_state state = frame_take(&self->parser, byte);
  if (state == FRAME_DAMAGED) frame_complain();
  if (state != FRAME_WHOLE || request->header.is_reply) return;
  /* A repeat means that the reply was lost: answer again, but do not act again. */
  if (!self->reply.header.is_reply || request->crc != self->answered ||
      request->header.sequence != self->reply.header.sequence) {
    self->reply.payload_bytes = 0;
    int status = dispatch(self, request);
    self->reply.header =
        (link_header){request->header.type, true, (int16_t)status, request->header.sequence};
    self->answered = request->crc;
  }
  frame_send(&self->reply);
}
