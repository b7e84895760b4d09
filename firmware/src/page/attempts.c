#include "attempts.h"

#include <string.h>

/* A reading is sure if it expects no more errors than a few, and a share of its signs. That share
 * grows with their number: a long line's first band is seldom wrong, and dear to read again. */
enum { FEW_ERRORS = 32, SHORT_WORD = 4, MOST_ERRORS_A_SIGN = 56 };
enum { SIGN_MERIT = ONE * 5 / 8 }; /* so a sign gains only if it is likelier right than not */
enum { UNKNOWN_MERIT = ONE / 8 };  /* better than nothing, and worse than any word */
enum { READING_BYTES = (sizeof(inkmote_reading) + 7) / 8 * 8 };

static bool is_mostly_unknown(const inkmote_evidence *evidence) {
  return 2 * evidence->unknown > evidence->signs;
}

bool inkmote_is_sure(const inkmote_evidence *evidence) {
  int32_t share = clamp32(2 * (evidence->signs - SHORT_WORD), 0, MOST_ERRORS_A_SIGN);
  return evidence->signs && !is_mostly_unknown(evidence) &&
         evidence->doubt <= FEW_ERRORS + share * evidence->signs;
}

int32_t inkmote_merit(const inkmote_evidence *evidence) {
  if (is_mostly_unknown(evidence)) return UNKNOWN_MERIT - evidence->doubt / 4;
  return evidence->signs ? evidence->signs * SIGN_MERIT - evidence->doubt * 3 / 2 : 0;
}

uint16_t inkmote_contested_confidence(const inkmote_reading *reading) {
  uint32_t own = reading->confidence;
  return (uint16_t)(own ? own * own / (own + reading->rival) : 0);
}

void inkmote_discard(inkmote_reader *reader, inkmote_reading *reading) {
  reader->kept = (int8_t *)reading + READING_BYTES;
}

static bool says_the_same(const inkmote_reading *reading, const inkmote_result *result) {
  for (int32_t index = 0; index < min32(reading->char_count, result->char_count); index++)
    if (chars_of(reading)[index].code_point != result->chars[index].code_point) return false;
  return reading->char_count == result->char_count;
}

static inkmote_status keep(inkmote_attempts *line, const inkmote_result *result,
                           inkmote_reading reading) {
  inkmote_reader *reader = line->reader;
  size_t bytes = (size_t)result->char_count * sizeof(inkmote_char);
  if (line->best) inkmote_discard(reader, line->best);
  line->best = NULL;
  inkmote_note_use(reader, reader->frames, bytes + READING_BYTES);
  if (bytes + READING_BYTES > frame_bytes(reader)) return INKMOTE_TOO_WIDE;
  reader->kept -= bytes + READING_BYTES;
  if (bytes) memmove(reader->kept, result->chars, bytes);
  line->best = memcpy(reader->kept + bytes, &reading, sizeof reading);
  return INKMOTE_OK;
}

static inkmote_status read_band(inkmote_attempts *line, const inkmote_strip *band, inkmote_ink *ink,
                                inkmote_result *result) {
  inkmote_reader *reader = line->reader;
  inkmote_plan plan;
  if (reader->settings.ink) *ink = (inkmote_ink)reader->settings.ink;
  inkmote_note_line(reader, 0);
  if (reader->kept - reader->work < INKMOTE_PLAN_SCRATCH) return INKMOTE_NO_MEMORY;
  if (!inkmote_load(reader, reader->model)) return INKMOTE_ENGINE_FAILED;
  enter_stage(reader, INKMOTE_STAGE_PREPARE);
  inkmote_status status =
      inkmote_plan_band(line->view, band, *ink, &reader->settings, reader->work, &plan);
  if (status != INKMOTE_OK) return status;
  *ink = plan.ink;
  line->columns += plan.placement.columns;
  return reader->delegate
             ? (inkmote_status)reader->delegate(reader->delegate_context, &plan, result)
             : inkmote_read_plan(reader, &plan, result);
}

void inkmote_announce(inkmote_attempts *line, const inkmote_strip *band, inkmote_ink ink) {
  read_band(line, band, &ink, NULL);
}

void inkmote_consider(inkmote_attempts *line, const inkmote_strip *band, inkmote_ink ink,
                      const inkmote_result *result, int32_t handicap) {
  inkmote_reading *best = line->best;
  inkmote_reading reading = {*band, result->evidence, result->char_count, result->confidence,
                             0,     (uint8_t)ink};
  if (best) {
    int32_t favour = 0;
    /* Matching is worth less than a sign, or an attempt could win by leaving one out. */
    if (line->reader->pattern)
      favour = (best->confidence - result->confidence) * (ONE / 2) / INKMOTE_CERTAIN;
    bool wins =
        inkmote_merit(&result->evidence) - handicap - favour > inkmote_merit(&best->evidence);
    const inkmote_reading *winner = wins ? &reading : best, *loser = wins ? best : &reading;
    /* One that saw much less of the line is no rival. */
    bool disagrees = !says_the_same(best, result) && !handicap &&
                     4 * loser->evidence.signs >= 3 * winner->evidence.signs;
    reading.rival = best->rival = (uint16_t)max32(best->rival, disagrees ? loser->confidence : 0);
    if (!wins) return;
  }
  line->status = keep(line, result, reading);
}

void inkmote_attempt(inkmote_attempts *line, const inkmote_strip *band, inkmote_ink ink,
                     int32_t handicap) {
  inkmote_result result;
  if (line->status != INKMOTE_OK) return;
  inkmote_status status = read_band(line, band, &ink, &result);
  if (status == INKMOTE_OK)
    inkmote_consider(line, band, ink, &result, handicap);
  else if (!line->best || (status != INKMOTE_TOO_WIDE && status != INKMOTE_NO_MEMORY))
    line->status = status; /* but a further attempt that does not fit leaves the first standing */
}

bool inkmote_is_settled(const inkmote_attempts *line) {
  return line->status != INKMOTE_OK || inkmote_is_sure(&line->best->evidence);
}

void inkmote_try_other_ink(inkmote_attempts *line) {
  if (inkmote_is_settled(line) || line->reader->settings.ink) return;
  inkmote_strip band = line->best->band;
  inkmote_attempt(line, &band,
                  (inkmote_ink)(INKMOTE_DARK_INK + INKMOTE_LIGHT_INK - line->best->ink), 0);
}

void inkmote_try_upside_down(inkmote_attempts *line, int32_t handicap) {
  if (inkmote_is_settled(line)) return;
  inkmote_strip band = line->best->band;
  inkmote_turn_strip_over(&band);
  inkmote_attempt(line, &band, (inkmote_ink)line->best->ink, handicap);
}

void inkmote_try_resized(inkmote_attempts *line, int32_t percent) {
  if (inkmote_is_settled(line)) return;
  inkmote_strip band = inkmote_grow_strip(&line->best->band, scaled(WHOLE, percent, 100), 0);
  inkmote_attempt(line, &band, (inkmote_ink)line->best->ink, 0);
}
