/* The serial protocol's messages. docs/formats.md specifies it. All numbers are little-endian. */
#ifndef INKMOTE_PROTOCOL_H
#define INKMOTE_PROTOCOL_H

#include "inkmote.h"

#define LINK_VERSION 2
#define LINK_BAUD 460800
#define LINK_PAYLOAD 240 /* so that a frame on the wire fits a 256-byte receive buffer */
#define LINK_PATTERN_BYTES 1024
#define LINK_NAME 24

typedef enum {
  LINK_DAMAGED,
  LINK_HELLO,
  LINK_BEGIN,
  LINK_DATA,
  LINK_READ,
  LINK_FETCH,
  LINK_LINE,
  LINK_CAPTURE,
  LINK_PICTURE
} link_type;

/* A reply's status is one of these, or a negative inkmote_status. */
typedef enum {
  LINK_OK,
  LINK_MALFORMED,
  LINK_OUT_OF_ORDER,
  LINK_OTHER_MODEL,
  LINK_NO_ROOM,
  LINK_NO_CAMERA,
  LINK_NO_PICTURE
} link_status;

/* The bits of a LINK_CAPTURE request. */
typedef enum { LINK_LIT = 1, LINK_FLIPPED = 2 } link_capture;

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

typedef enum { LINK_COLUMNS, LINK_CROP, LINK_PAGE } link_task;

typedef struct {
  uint32_t model_checksum;
  uint32_t task;
  uint32_t allow_bytes;   /* of UTF-8 with its NUL, which come before the pixels or columns */
  uint32_t pattern_bytes; /* the same for a pattern, which comes between them; or 0 */
  uint32_t check;
  uint32_t logits_checksum;    /* to go on from */
  inkmote_placement placement; /* of columns; of an image, only its width */
  /* The rest is for images. */
  int32_t image_height;
  uint32_t extra_bytes; /* that the read should take, beyond the reader's least memory */
  uint32_t ink;
  uint32_t has_region;
  inkmote_point corners[4];
} link_begin;

typedef struct {
  uint64_t ticks[INKMOTE_STAGES];
  uint64_t macs;
  uint32_t ram_bytes;
  uint32_t logits_checksum;
  uint32_t confidence;
  uint32_t char_count;
  uint32_t text_bytes;
  inkmote_evidence evidence;
  int32_t line_count; /* -1 if it was read as one line */
  uint16_t crowded;
  uint16_t matched;
} link_result;

typedef struct {
  int32_t box[4];
  inkmote_point corners[4];
  uint32_t first_char; /* among the page's */
  uint32_t char_count;
  uint32_t confidence;
} link_line;

#endif
