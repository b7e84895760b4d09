/* Finds a view's candidates, reads them, and keeps those that are text. */
#ifndef INKMOTE_SURVEY_H
#define INKMOTE_SURVEY_H

#include "../find/fit.h"
#include "attempts.h"

typedef struct {
  inkmote_reader *reader;
  const inkmote_view *view;
  inkmote_candidates pieces; /* in the end only those with text, each pointing as it reads */
  inkmote_point forward;     /* the way that the text runs, as long as the evidence for it */
  bool mirrored;             /* the view is a mirror's */
} inkmote_survey;

/* The first finds and the second reads. All that they make is kept in the reader's memory. */
inkmote_status inkmote_start_survey(inkmote_reader *reader, const inkmote_view *view,
                                    int32_t first_level, inkmote_survey *survey);
inkmote_status inkmote_read_survey(inkmote_survey *survey);

static inline inkmote_reading *reading_of(const inkmote_survey *survey,
                                          const inkmote_candidate *piece) {
  return (inkmote_reading *)(void *)(survey->reader->end - piece->notes);
}

/* A piece's capitals, the right way up even in a mirror. */
inkmote_strip inkmote_capitals_in(const inkmote_survey *survey, const inkmote_candidate *piece);

/* Where a piece lies on the page, along its lines and down it. */
typedef struct {
  int32_t key; /* by which they are sorted */
  int32_t start, end, middle, height;
  int32_t piece;
  bool is_prose;
  bool is_askew; /* it does not run the way that the page does */
  bool starts_line;
} inkmote_place;

/* Writes a place for each piece, in reading order. */
void inkmote_order(const inkmote_survey *survey, inkmote_place *places);

/* Puts the pieces together in the part of the reader's memory that is not kept. */
inkmote_status inkmote_assemble(const inkmote_survey *survey, const inkmote_tuning *tuning,
                                inkmote_page *page);

#endif
