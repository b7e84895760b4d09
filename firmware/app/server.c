#include "server.h"

#include <string.h>

#include "network/engine.h"
#include "numbers.h"

void server_init(server *self, const port_board *board, const void *model_image, size_t model_bytes,
                 const inkmote_engine *engine) {
  *self = (server){.board = board};
  self->self_test = inkmote_init(&self->reader, model_image, model_bytes, engine, board->memory,
                                 board->memory_bytes);
  if (self->self_test == INKMOTE_OK) self->self_test = inkmote_self_test(&self->reader);
  self->reader.observer = &self->watch.observer;
}

static int answer(server *self, const void *payload, size_t bytes) {
  memcpy(self->reply.payload, payload, bytes);
  self->reply.payload_bytes = bytes;
  return LINK_OK;
}

static int greet(server *self) {
  const inkmote_reader *reader = &self->reader;
  link_hello hello = {
      .version = LINK_VERSION,
      .model_checksum = reader->model ? reader->model->checksum : 0,
      .self_test = self->self_test,
      .max_columns = inkmote_max_columns(reader),
      .flash_bytes = self->board->flash_bytes,
      .counts_instructions = self->board->counts_instructions,
      .clock_hz = self->board->clock_hz,
  };
  strncpy(hello.board, self->board->name, LINK_NAME - 1);
  if (reader->engine) strncpy(hello.engine, reader->engine->name, LINK_NAME - 1);
  return answer(self, &hello, sizeof hello);
}

static int begin(server *self, const link_message *request) {
  link_begin line;
  inkmote_reader *reader = &self->reader;
  self->phase = SERVER_IDLE;
  if (request->payload_bytes != sizeof line) return LINK_MALFORMED;
  memcpy(&line, request->payload, sizeof line);
  if (self->self_test != INKMOTE_OK) return self->self_test;
  if (line.model_checksum != reader->model->checksum) return LINK_OTHER_MODEL;
  int32_t width = line.placement.image_width, columns = line.placement.columns;
  if (width < 1 || width > INKMOTE_MAX_SIDE || line.image_height < 0 ||
      line.image_height > INKMOTE_MAX_SIDE)
    return LINK_MALFORMED;
  stopwatch_reset(&self->watch);
  stopwatch_start(&self->watch);
  inkmote_status status = inkmote_begin(reader, columns);
  stopwatch_stop(&self->watch);
  if (status != INKMOTE_OK) return status;

  memcpy(reader->allowed, line.allowed, sizeof line.allowed);
  self->placement = line.placement;
  self->image = (inkmote_image){NULL, width, line.image_height, width, INKMOTE_GREY};
  self->received = 0;
  self->expected = (uint32_t)(columns * reader->model->height);
  if (line.image_height) {
    /* The image borrows memory that only the LSTM will need. */
    self->image.pixels = inkmote_end_of_feeding(reader, columns);
    self->expected = (uint32_t)width * (uint32_t)line.image_height;
    if (self->expected >
        (size_t)(self->board->memory + self->board->memory_bytes - self->image.pixels))
      return LINK_NO_ROOM;
  }
  self->phase = SERVER_RECEIVING;
  return LINK_OK;
}

static int store(server *self, uint8_t byte) {
  if (self->received == self->expected) return LINK_MALFORMED;
  if (self->image.pixels) {
    ((uint8_t *)self->image.pixels)[self->received++] = byte;
    return LINK_OK;
  }
  uint32_t height = (uint32_t)self->reader.model->height;
  self->column[self->received++ % height] = (int8_t)byte;
  if (self->received % height) return LINK_OK;
  stopwatch_start(&self->watch);
  inkmote_status status = inkmote_feed(&self->reader, self->column, 1);
  stopwatch_stop(&self->watch);
  return status;
}

/* The payload is the count of bytes sent so far, then PackBits runs. */
static int take_data(server *self, const link_message *request) {
  uint32_t offset;
  if (request->payload_bytes < sizeof offset) return LINK_MALFORMED;
  memcpy(&offset, request->payload, sizeof offset);
  if (self->phase != SERVER_RECEIVING || offset != self->received) return LINK_OUT_OF_ORDER;
  const uint8_t *next = request->payload + sizeof offset,
                *end = request->payload + request->payload_bytes;
  int status = LINK_OK;
  while (next < end && status == LINK_OK) {
    bool repeats = *next > 127;
    int32_t count = repeats ? 257 - *next : *next + 1, bytes = repeats ? 1 : count;
    if (bytes > end - ++next) return LINK_MALFORMED;
    for (int32_t index = 0; index < count && status == LINK_OK; index++)
      status = store(self, next[repeats ? 0 : index]);
    next += bytes;
  }
  return status;
}

static int read_line(server *self) {
  if (self->phase != SERVER_RECEIVING || self->received != self->expected) return LINK_OUT_OF_ORDER;
  inkmote_reader *reader = &self->reader;
  int32_t columns = self->placement.columns;
  inkmote_status status = INKMOTE_OK;
  self->phase = SERVER_IDLE;
  stopwatch_start(&self->watch);
  if (self->image.pixels) status = inkmote_feed_image(reader, &self->image, &self->placement);
  if (status == INKMOTE_OK) status = inkmote_finish(reader, &self->placement, &self->result);
  stopwatch_stop(&self->watch);
  if (status != INKMOTE_OK) return status;
  /* More columns than announced would have overwritten the image. */
  if (self->placement.columns != columns) return LINK_MALFORMED;

  size_t used = (size_t)((uint8_t *)inkmote_end_of_line(reader, columns) - self->board->memory);
  if (self->image.pixels)
    used = max_size(used, (size_t)(self->image.pixels - self->board->memory) + self->expected);
  link_result result = {
      .macs = inkmote_frame_macs(reader->model) *
              (uint32_t)inkmote_frame_count(columns, reader->model->stride),
      .ram_bytes = (uint32_t)used + port_other_ram(),
      .logits_checksum = self->watch.logits_checksum,
      .confidence = self->result.confidence,
      .char_count = (uint32_t)self->result.char_count,
      .text_bytes = (uint32_t)strlen(self->result.text),
  };
  memcpy(result.ticks, self->watch.ticks, sizeof result.ticks);
  self->result_bytes = result.char_count * (uint32_t)sizeof(inkmote_char) + result.text_bytes;
  self->phase = SERVER_HOLDS_RESULT;
  return answer(self, &result, sizeof result);
}

/* The characters, then the text, which follows them in memory. */
static int fetch(server *self, const link_message *request) {
  uint32_t offset;
  if (request->payload_bytes != sizeof offset) return LINK_MALFORMED;
  memcpy(&offset, request->payload, sizeof offset);
  if (self->phase != SERVER_HOLDS_RESULT || offset > self->result_bytes) return LINK_OUT_OF_ORDER;
  return answer(self, (const uint8_t *)self->result.chars + offset,
                (size_t)min32((int32_t)(self->result_bytes - offset), LINK_PAYLOAD));
}

static int dispatch(server *self, const link_message *request) {
  switch (request->header.type) {
    case LINK_HELLO: return greet(self);
    case LINK_BEGIN: return begin(self, request);
    case LINK_DATA: return take_data(self, request);
    case LINK_READ: return read_line(self);
    case LINK_FETCH: return fetch(self, request);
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
