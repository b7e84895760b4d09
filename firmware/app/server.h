/* Answers the host's requests, one at a time. */
#ifndef INKMOTE_SERVER_H
#define INKMOTE_SERVER_H

#include "framing.h"
#include "port.h"
#include "stopwatch.h"

typedef enum { SERVER_IDLE, SERVER_RECEIVING, SERVER_HOLDS_RESULT } server_phase;

typedef struct {
  const port_board *board;
  inkmote_reader reader;
  inkmote_status self_test;
  frame_parser parser;
  link_message reply;
  uint32_t answered; /* the CRC of the request that `reply` answers */
  server_phase phase;
  stopwatch watch;
  inkmote_placement placement;
  inkmote_image image; /* without pixels when prepared columns are coming */
  uint32_t received;
  uint32_t expected;
  int8_t column[INKMOTE_MAX_HEIGHT];
  inkmote_result result;
  uint32_t result_bytes;
} server;

/* A server whose model or self-test is bad still greets, and says so. */
void server_init(server *self, const port_board *board, const void *model_image, size_t model_bytes,
                 const inkmote_engine *engine);
void server_take(server *self, uint8_t byte);

#endif
