#include "framing.h"

#include <string.h>

#include "crc32.h"
#include "port.h"

/* Under 254, so no COBS run is ever too long for its count. */
enum { CRC_BYTES = 4, LONGEST = sizeof(link_header) + LINK_PAYLOAD + CRC_BYTES };

static frame_state end_frame(frame_parser *parser) {
  link_message *message = &parser->message;
  size_t bytes = parser->received;
  bool started = parser->started, complete = parser->left_in_run == 0;
  parser->received = parser->left_in_run = parser->started = 0;
  if (!started) return FRAME_PENDING;
  if (!complete || bytes > LONGEST || bytes < sizeof(link_header) + CRC_BYTES) return FRAME_DAMAGED;
  message->payload_bytes = bytes - sizeof(link_header) - CRC_BYTES;
  memcpy(&message->crc, message->payload + message->payload_bytes, CRC_BYTES);
  return message->crc == inkmote_crc32(0, message, bytes - CRC_BYTES) ? FRAME_WHOLE : FRAME_DAMAGED;
}

frame_state frame_take(frame_parser *parser, uint8_t byte) {
  if (byte == 0) return end_frame(parser);
  bool is_count = parser->left_in_run == 0;
  parser->left_in_run = (uint8_t)((is_count ? byte : parser->left_in_run) - 1);
  if (parser->started && parser->received <= LONGEST) {
    if (parser->received < LONGEST)
      ((uint8_t *)&parser->message)[parser->received] = is_count ? 0 : byte;
    parser->received++;
  }
  parser->started = true;
  return FRAME_PENDING;
}

void frame_send(link_message *message) {
  size_t bytes = sizeof(link_header) + message->payload_bytes;
  message->crc = inkmote_crc32(0, message, bytes);
  memcpy(message->payload + message->payload_bytes, &message->crc, CRC_BYTES);
  bytes += CRC_BYTES;

  uint8_t wire[LONGEST + 3] = {0};
  memcpy(wire + 2, message, bytes);
  for (size_t count = 1, at = 2; at <= bytes + 2; at++)
    if (wire[at] == 0) {
      wire[count] = (uint8_t)(at - count);
      count = at;
    }
  port_write(wire, bytes + 3);
}

void frame_complain(void) {
  link_message complaint = {.header = {LINK_DAMAGED, true, LINK_OK, 0}};
  frame_send(&complaint);
}
