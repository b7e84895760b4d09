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
  bool has_picture;
} server;

/* Keeps the fastest of the engines that pass their self-test; NULL ends their list. If none does,
 * the server still greets, and gives the last one's fault. */
void server_init(server *self, const port_board *board, const void *model_image, size_t model_bytes,
                 const inkmote_engine *const *engines);
void server_take(server *self, uint8_t byte);

#endif
