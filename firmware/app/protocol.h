/* The serial protocol's messages. docs/formats.md specifies it. All numbers are little-endian. */
#ifndef INKMOTE_PROTOCOL_H
#define INKMOTE_PROTOCOL_H

#include "decode/decode.h"
#include "network/stream.h"

#define LINK_VERSION 1
#define LINK_BAUD 460800
#define LINK_PAYLOAD 240 /* so that a frame on the wire fits a 256-byte receive buffer */
#define LINK_NAME 24
#define LINK_PAGE_LINES 64

typedef enum { LINK_DAMAGED, LINK_HELLO, LINK_BEGIN, LINK_DATA, LINK_READ, LINK_FETCH } link_type;

/* A reply's status is one of these, or a negative inkmote_status. */
typedef enum {
  LINK_OK,
  LINK_MALFORMED,
  LINK_OUT_OF_ORDER,
  LINK_OTHER_MODEL,
  LINK_NO_ROOM
} link_status;

typedef struct {
  uint8_t type;
  uint8_t is_reply;
  int16_t status;
  uint32_t sequence;
} link_header;

typedef struct {
  uint32_t version; /* first in every version, so that a mismatch can be named */
  uint32_t model_checksum;
  int32_t self_test;
  int32_t max_columns;
  uint32_t flash_bytes;
  uint32_t counts_instructions; /* else cycles */
  uint32_t clock_hz;
  char board[LINK_NAME];
  char engine[LINK_NAME];
} link_hello;

typedef struct {
  uint32_t model_checksum;
  int32_t image_height; /* of the grey image that follows; 0 if prepared columns follow */
  int32_t is_page;      /* then `placement.columns` is that of its widest line */
  inkmote_placement placement;
  uint8_t allowed[INKMOTE_ALLOWED_BYTES];
} link_begin;

typedef struct {
  uint64_t ticks[INKMOTE_STAGES];
  uint64_t macs;
  uint32_t ram_bytes;
  uint32_t logits_checksum;
  uint32_t confidence;
  uint32_t char_count;
  uint32_t text_bytes;
  int32_t line_count; /* of a page, with the line that was read */
  inkmote_line line;
  uint32_t reserved;
} link_result;

#endif
