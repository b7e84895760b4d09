/* Answers the host's requests, one at a time. */
#ifndef INKMOTE_SERVER_H
#define INKMOTE_SERVER_H

#include "framing.h"
#include "job.h"

typedef struct {
  const port_board *board;
  inkmote_reader reader; /* has read nothing; each job takes a copy */
  inkmote_status self_test;
  frame_parser parser;
  link_message reply;
  uint32_t answered; /* the CRC of the request that `reply` answers */
  job job;
} server;

/* A server whose model or self-test is bad still greets, and says so. */
void server_init(server *self, const port_board *board, const void *model_image, size_t model_bytes,
                 const inkmote_engine *engine);
void server_take(server *self, uint8_t byte);

#endif
