/* Fields: values that can be trusted, from a camera that watches one thing.
 * `inkmote export --fields` writes an inkmote_fields for you. */
#ifndef INKMOTE_FIELDS_H
#define INKMOTE_FIELDS_H

#include "inkmote.h"

#ifdef __cplusplus
extern "C" {
#endif

#define INKMOTE_VALUE_BYTES 128 /* of a field's text, with its NUL */
#define INKMOTE_MAX_DECIMALS 6  /* numbers are compared in millionths */
#define INKMOTE_LANDMARKS 640

typedef struct {
  const char *name;
  const char *unit;
  const char *pattern; /* or NULL */
  inkmote_check check;
  inkmote_ink ink;
  bool has_region; /* else the finder looks */
  inkmote_point corners[4];
  uint16_t least_confidence;
  int32_t frames;   /* that must agree */
  int32_t decimals; /* -1 for as written */
  bool has_range;
  bool never_falls;
  bool has_most_rise;
  int64_t least; /* these three in millionths */
  int64_t most;
  int64_t most_rise_a_minute;
} inkmote_field;

typedef struct {
  uint8_t x;
  uint8_t y;
  int8_t contrast;
} inkmote_landmark;

/* The picture in which the regions were drawn. */
typedef struct {
  int32_t width;
  int32_t height;
  int32_t count;
  inkmote_landmark landmarks[INKMOTE_LANDMARKS];
} inkmote_reference;

typedef struct {
  const inkmote_field *fields;
  int32_t count;
  const inkmote_reference *reference; /* or NULL */
} inkmote_fields;

typedef enum {
  INKMOTE_VALUE_OK,
  INKMOTE_NOT_ALIGNED,
  INKMOTE_NO_MATCH,
  INKMOTE_AMBIGUOUS,
  INKMOTE_UNSURE,
  INKMOTE_NOT_A_NUMBER,
  INKMOTE_OUT_OF_RANGE,
  INKMOTE_FELL,
  INKMOTE_ROSE_TOO_FAST,
  INKMOTE_AWAITING_AGREEMENT
} inkmote_value_status;

typedef struct {
  inkmote_value_status status;
  uint16_t confidence;
  bool is_number;
  int64_t millionths;              /* if it is a number that fits */
  char text[INKMOTE_VALUE_BYTES];  /* as read, whatever the status */
  char value[INKMOTE_VALUE_BYTES]; /* the exact decimal, or else the text; "" unless OK */
} inkmote_value;

/* Private. */
typedef struct {
  int64_t millionths;
  uint32_t seconds;
  uint32_t count; /* of the readings that bear it out */
} inkmote_sighting;

/* All that a field remembers. Keep it across deep sleep, or save it as plain bytes. One that is
 * zeroed, damaged or another field's starts afresh. Its members are private. */
typedef struct {
  inkmote_sighting accepted;
  inkmote_sighting earlier; /* before the accepted value last changed */
  inkmote_sighting run;     /* the latest readings that agree with each other */
  uint32_t run_text;
  uint32_t refusals; /* in a row, within that run */
  uint32_t history;  /* readings accepted since the last fresh start */
  uint32_t checksum;
} inkmote_field_state;

/* Reads each field of a frame, with a state and a value for each. `seconds` is any steady clock.
 * The reader needs the memory for a page of that size. A field without a value is no error. */
inkmote_status inkmote_read_fields(inkmote_reader *reader, const inkmote_image *frame,
                                   const inkmote_fields *fields, uint32_t seconds,
                                   inkmote_field_state *states, inkmote_value *values);

/* Takes a number that a person has read as the truth. */
void inkmote_set_field(const inkmote_field *field, inkmote_field_state *state, int64_t millionths,
                       uint32_t seconds);

inkmote_status inkmote_make_reference(inkmote_reader *reader, const inkmote_image *picture,
                                      inkmote_reference *reference);

/* "ok", "no-match" and so on. */
const char *inkmote_status_name(inkmote_value_status status);

#ifdef __cplusplus
}
#endif
#endif
