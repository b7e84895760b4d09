/* No guess about a line is final: it is read in other ways for as long as it reads unsurely. */
#ifndef INKMOTE_ATTEMPTS_H
#define INKMOTE_ATTEMPTS_H

#include "../network/layout.h"
#include "../pixels/strip.h"

enum { ONE = 256 };                  /* of evidence, merit and shares */
enum { TIGHTER = 85, LOOSER = 120 }; /* percent: the finder's usual error in a height */

/* The best reading of a line so far. Its characters lie just below it, where it is kept. */
typedef struct {
  inkmote_strip band;
  inkmote_evidence evidence;
  int32_t char_count;
  uint16_t confidence;
  uint16_t rival; /* the confidence of the best reading that differs */
  uint8_t ink;
} inkmote_reading;

typedef struct {
  inkmote_reader *reader;
  const inkmote_view *view;
  inkmote_reading *best; /* NULL until the first attempt */
  inkmote_status status; /* after a failure, later attempts do nothing */
  int64_t columns;       /* read so far */
} inkmote_attempts;

/* Reads a band, and keeps that as the best unless it falls short of it by `handicap`. */
void inkmote_attempt(inkmote_attempts *line, const inkmote_strip *band, inkmote_ink ink,
                     int32_t handicap);

/* Shows the host's delegate a band that is likely to be attempted. */
void inkmote_announce(inkmote_attempts *line, const inkmote_strip *band, inkmote_ink ink);

/* The same as an attempt, for a band that has been read already. */
void inkmote_consider(inkmote_attempts *line, const inkmote_strip *band, inkmote_ink ink,
                      const inkmote_result *result, int32_t handicap);

/* A model for displays takes its crop whole, and has also learnt the finder's strips. */
static inline bool reads_displays(const inkmote_reader *reader) {
  return reader->settings.whole_image && reader->tuning.band_percent;
}

/* Whether there is no point in a further attempt. */
bool inkmote_is_settled(const inkmote_attempts *line);

/* Each of these is one further attempt, if it is needed and the settings allow it. */
void inkmote_try_other_ink(inkmote_attempts *line);
void inkmote_try_upside_down(inkmote_attempts *line, int32_t handicap);
void inkmote_try_resized(inkmote_attempts *line, int32_t percent);

bool inkmote_is_sure(const inkmote_evidence *evidence);

/* The signs that are likely right less those that are likely wrong, in 1/256. */
int32_t inkmote_merit(const inkmote_evidence *evidence);

/* The reading's confidence in the light of its rival, before calibration. */
uint16_t inkmote_contested_confidence(const inkmote_reading *reading);

static inline const inkmote_char *chars_of(const inkmote_reading *reading) {
  return (const inkmote_char *)(const void *)reading - reading->char_count;
}

/* Gives back the memory of a reading that was the last to be kept. */
void inkmote_discard(inkmote_reader *reader, inkmote_reading *reading);

#endif
