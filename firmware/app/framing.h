/* A frame is a message and its CRC-32, COBS-encoded, between zero bytes. */
#ifndef INKMOTE_FRAMING_H
#define INKMOTE_FRAMING_H

#include "protocol.h"

typedef struct {
  link_header header;
  uint8_t payload[LINK_PAYLOAD + 4]; /* the CRC follows the payload */
  size_t payload_bytes;
  uint32_t crc;
} link_message;

typedef struct {
  link_message message;
  size_t received;
  uint8_t left_in_run;
  bool started;
} frame_parser;

typedef enum { FRAME_PENDING, FRAME_WHOLE, FRAME_DAMAGED } frame_state;

frame_state frame_take(frame_parser *parser, uint8_t byte);
void frame_send(link_message *message);
void frame_complain(void); /* of a damaged frame, so that the host need not wait to repeat it */

#endif
