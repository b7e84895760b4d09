/* A reading must fit the value that was last accepted. But that one may have been wrong, or the
 * meter replaced, so readings that agree with each other overturn it in the end: the sooner, the
 * less there was to bear it out. */
#include <string.h>

#include "../crc32.h"
#include "fields.h"
#include "number.h"

enum { MARGIN_TO_OVERTURN = 2, MOST_TO_OVERTURN = 20 }; /* readings */
enum { NEAR_ROLLOVER = 50 }; /* without a greatest rise, one may pass this part of the whole */

static uint32_t add_text(uint32_t checksum, const char *text) {
  return text ? inkmote_crc32(checksum, text, strlen(text)) : checksum;
}

static uint32_t checksum_of(const inkmote_field *field, const inkmote_field_state *state) {
  uint32_t checksum =
      add_text(add_text((uint32_t)field->decimals + 2, field->name), field->pattern);
  return inkmote_crc32(checksum, state, offsetof(inkmote_field_state, checksum));
}

static bool has_history(const inkmote_field *field) {
  return field->never_falls || field->has_most_rise;
}

static bool is_within_rise(const inkmote_field *field, const inkmote_number *number, int64_t rise,
                           uint32_t seconds) {
  /* However slowly it runs, the last digit steps at some moment. */
  int64_t excess = rise - number->last_digit, a_minute = field->most_rise_a_minute;
  if (!field->has_most_rise || excess <= 0) return true;
  return seconds && (a_minute > INT64_MAX / seconds || excess <= a_minute * seconds / 60);
}

static inkmote_value_status follows(const inkmote_field *field, const inkmote_sighting *before,
                                    const inkmote_number *number, uint32_t now) {
  int64_t rise = number->millionths - before->millionths;
  uint32_t seconds = now > before->seconds ? now - before->seconds : 0;
  if (rise >= 0)
    return is_within_rise(field, number, rise, seconds) ? INKMOTE_VALUE_OK : INKMOTE_ROSE_TOO_FAST;
  rise += number->rollover;
  bool rolled_over = rise > 0 && rise <= number->rollover / NEAR_ROLLOVER &&
                     is_within_rise(field, number, rise, seconds);
  return !field->never_falls || rolled_over ? INKMOTE_VALUE_OK : INKMOTE_FELL;
}

static void extend_run(const inkmote_field *field, const inkmote_number *number, uint32_t text,
                       uint32_t now, inkmote_field_state *state) {
  /* A meter that runs never reads the same twice, but its rules say what may come next. */
  bool counts = field->never_falls && field->has_most_rise;
  bool agrees = text == state->run_text ||
                (counts && follows(field, &state->run, number, now) == INKMOTE_VALUE_OK);
  if (!agrees) state->run.count = state->refusals = 0;
  state->run = (inkmote_sighting){number->millionths, now, state->run.count + 1};
  state->run_text = text;
}

static inkmote_value_status hold_to_history(const inkmote_field *field,
                                            const inkmote_number *number, uint32_t now,
                                            inkmote_field_state *state) {
  inkmote_sighting *accepted = &state->accepted;
  /* After a clock that was set back, nothing is known of how long it has been. */
  if (now < accepted->seconds) accepted->seconds = now, state->history = 1;
  inkmote_value_status status =
      state->history ? follows(field, accepted, number, now) : INKMOTE_VALUE_OK;
  if (status != INKMOTE_VALUE_OK) {
    bool only_last_wrong =
        state->earlier.count && follows(field, &state->earlier, number, now) == INKMOTE_VALUE_OK;
    uint32_t needed = (only_last_wrong ? accepted->count : state->history) + MARGIN_TO_OVERTURN;
    if (++state->refusals < needed && state->refusals < MOST_TO_OVERTURN) return status;
  }
  if (state->run.count < (uint32_t)field->frames) return INKMOTE_AWAITING_AGREEMENT;
  if (status != INKMOTE_VALUE_OK) state->history = state->refusals - 1, accepted->count = 0;
  if (number->millionths != accepted->millionths) state->earlier = *accepted, accepted->count = 0;
  *accepted = (inkmote_sighting){number->millionths, now, accepted->count + 1};
  state->history++;
  state->refusals = 0;
  return INKMOTE_VALUE_OK;
}

/* A misreading seldom hits the very value that was last accepted, so that one needs a quarter less
 * confidence. No less, as a slow meter differs from it in one digit. It bears nothing out. */
static bool repeats_last(const inkmote_field *field, const inkmote_field_state *state,
                         const inkmote_value *value, const inkmote_number *number) {
  return has_history(field) && state->history && !state->refusals && value->is_number &&
         number->fits && number->millionths == state->accepted.millionths &&
         value->confidence >= field->least_confidence * 3 / 4;
}

static inkmote_value_status apply_rules(const inkmote_field *field, uint32_t now,
                                        inkmote_field_state *state, inkmote_value *value) {
  inkmote_number number;
  bool is_compared = field->has_range || has_history(field);
  value->is_number = inkmote_parse_number(value->text, field->decimals, value->value, &number);
  value->millionths = number.millionths;
  if (!value->is_number) strcpy(value->value, value->text);
  if (value->confidence < field->least_confidence)
    return repeats_last(field, state, value, &number) ? INKMOTE_VALUE_OK : INKMOTE_UNSURE;
  if (!value->is_number && (is_compared || field->decimals >= 0)) return INKMOTE_NOT_A_NUMBER;
  if ((is_compared && !number.fits) ||
      (field->has_range && (number.millionths < field->least || number.millionths > field->most)))
    return INKMOTE_OUT_OF_RANGE;
  extend_run(field, &number, add_text(0, value->value), now, state);
  if (has_history(field)) return hold_to_history(field, &number, now, state);
  return state->run.count < (uint32_t)field->frames ? INKMOTE_AWAITING_AGREEMENT : INKMOTE_VALUE_OK;
}

void inkmote_accept_or_refuse(const inkmote_field *field, uint32_t seconds,
                              inkmote_field_state *state, inkmote_value *value) {
  if (state->checksum != checksum_of(field, state)) memset(state, 0, sizeof *state);
  if (value->status == INKMOTE_VALUE_OK) value->status = apply_rules(field, seconds, state, value);
  if (value->status != INKMOTE_VALUE_OK) value->value[0] = '\0';
  state->checksum = checksum_of(field, state);
}

void inkmote_set_field(const inkmote_field *field, inkmote_field_state *state, int64_t millionths,
                       uint32_t seconds) {
  *state = (inkmote_field_state){.accepted = {millionths, seconds, MOST_TO_OVERTURN},
                                 .history = MOST_TO_OVERTURN};
  state->checksum = checksum_of(field, state);
}
