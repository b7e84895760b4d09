#include "survey.h"

#include <stdlib.h>

#include "sort.h"

enum { UNREAD, TEXT, SETTLED, DROPPED };
/* Chosen on validation scenes and photos, where the words' F1 is nearly flat around them. */
enum { SCORE_WEIGHT = 3, SIGN_WEIGHT = 24, DOUBT_WEIGHT = 3, LEAST_FOR_TEXT = 95 };
enum { FULL_SCORE = 72, FULL_WORD = 6 }; /* beyond which more is no more convincing */
enum { SURE_OF_INK = 32 };               /* the finder's logit, in 1/16 */
enum { LEAST_CANDIDATES = 40, PIXELS_A_CANDIDATE = 3400 }; /* a table in small print has fewer */
enum { PIXELS_A_COLUMN = 2 }; /* of the reader's work; a page of the smallest print has six */
enum { WORTH_A_THREAD = 8 * INKMOTE_LEAST_STRENGTH }; /* about a word */
enum { COVERED = 192 };         /* of a candidate that a sure reading has already accounted for */
enum { CLASHES = 96 };          /* of either of two pieces that cannot both be text */
enum { LOOSE_PERCENT = 240 };   /* of the capitals: a crop for a model that finds its own band */
enum { LEVEL_WITHIN = 10 };     /* a crop whose ends stray by this part of its height is level */
enum { SNUG_PERCENT = 150 };    /* for one that takes its crop as it is */
enum { PAGE_KNOWN = 12 * ONE }; /* the evidence at which a page's way is taken as known */

inkmote_strip inkmote_capitals_in(const inkmote_survey *survey, const inkmote_candidate *piece) {
  inkmote_strip capitals = inkmote_capitals_of(piece);
  if (survey->mirrored) {
    inkmote_mirror_strip(&capitals);
    inkmote_turn_strip_over(&capitals);
  }
  return capitals;
}

/* A line that is as level as the finder can tell is cut as a person crops it: on whole pixels, and
 * within the image, beyond whose edge its ink would be smeared. */
static inkmote_strip squared_if_level(const inkmote_strip *crop, const inkmote_image *image) {
  inkmote_point start = crop->top[START], middle = crop->top[MIDDLE], end = crop->top[END];
  int32_t tilt = max32(abs(start.y - middle.y), abs(end.y - middle.y));
  int32_t left = max32(start.x / PIXEL, 0), right = min32(end.x / PIXEL + 1, image->width);
  int32_t top = max32(middle.y / PIXEL, 0);
  int32_t bottom = min32(crop->bottom[MIDDLE].y / PIXEL + 1, image->height);
  if (tilt > inkmote_strip_height(crop) / LEVEL_WITHIN || left >= right || top >= bottom)
    return *crop;
  inkmote_strip square = inkmote_upright_strip(right - left, bottom - top);
  inkmote_point corner = {left * PIXEL, top * PIXEL};
  for (int32_t station = START; station <= END; station++) {
    square.top[station] = plus(square.top[station], corner);
    square.bottom[station] = plus(square.bottom[station], corner);
  }
  return square;
}

static inkmote_strip band_for(const inkmote_survey *survey, const inkmote_strip *capitals) {
  const inkmote_reader *reader = survey->reader;
  if (reader->tuning.band_percent)
    return inkmote_band_around(capitals, reader->tuning.band_percent);
  inkmote_strip loose =
      inkmote_band_around(capitals, reader->settings.whole_image ? SNUG_PERCENT : LOOSE_PERCENT);
  loose = squared_if_level(&loose, &survey->view->image);
  inkmote_view crop;
  inkmote_location location;
  inkmote_view_of(&survey->view->image, &loose, &crop);
  bool located =
      !reader->settings.whole_image && reader->kept - reader->work >= INKMOTE_PLAN_SCRATCH &&
      inkmote_load(survey->reader, reader->model) && inkmote_locate(&crop, reader->work, &location);
  return located ? location.band : loose;
}

static void point_along(inkmote_candidate *piece, inkmote_point way) {
  if (dot(chord_of(piece), way) >= 0) return;
  inkmote_point start = piece->middle[START];
  piece->middle[START] = piece->middle[END];
  piece->middle[END] = start;
  piece->taper = (int8_t)-piece->taper;
}

static inkmote_point way_of(const inkmote_strip *band) {
  return inkmote_direction_of(minus(centre_of(band, END), centre_of(band, START)));
}

/* The finder and the reader vouch for it together, as either alone is fooled by textures. */
static bool is_text(const inkmote_candidate *piece, const inkmote_evidence *evidence) {
  int32_t known = evidence->signs - evidence->unknown;
  if (!known) return false;
  int32_t for_it =
      SCORE_WEIGHT * min32(piece->score, FULL_SCORE) + SIGN_WEIGHT * min32(known, FULL_WORD);
  return for_it - DOUBT_WEIGHT * evidence->doubt / evidence->signs > LEAST_FOR_TEXT;
}

static inkmote_strip first_band(const inkmote_survey *survey, inkmote_candidate *piece) {
  point_along(piece, survey->forward);
  inkmote_strip capitals = inkmote_capitals_in(survey, piece);
  return band_for(survey, &capitals);
}

static inkmote_ink first_ink(const inkmote_candidate *piece) {
  return piece->light > 0 ? INKMOTE_LIGHT_INK : INKMOTE_DARK_INK;
}

/* Only the likely text among them, and only as much as may be read. */
static void announce_pieces(const inkmote_survey *survey, int64_t most_columns) {
  inkmote_attempts all = {survey->reader, survey->view, NULL, INKMOTE_OK, 0};
  for (int32_t index = 0; index < survey->pieces.count && all.columns < most_columns; index++) {
    inkmote_candidate piece = survey->pieces.items[index];
    if (piece.notes < WORTH_A_THREAD) return;
    inkmote_strip band = first_band(survey, &piece);
    inkmote_announce(&all, &band, first_ink(&piece));
  }
}

static void read_piece(inkmote_survey *survey, inkmote_candidate *piece, inkmote_attempts *line) {
  inkmote_strip band = first_band(survey, piece);
  inkmote_attempt(line, &band, first_ink(piece), 0);
  if (inkmote_is_settled(line)) return;
  int32_t agreement = along(survey->forward, way_of(&band));
  bool reads_poorly =
      inkmote_merit(&line->best->evidence) < line->best->evidence.signs * ONE / 4 + ONE / 4;
  if (agreement < PAGE_KNOWN || reads_poorly)
    inkmote_try_upside_down(line, clamp32(agreement / 4, ONE / 4, 2 * ONE));
  if (abs(piece->light) < SURE_OF_INK || reads_poorly) inkmote_try_other_ink(line);
  if (line->status == INKMOTE_OK && line->best->evidence.signs) {
    inkmote_try_resized(line, TIGHTER);
    inkmote_try_resized(line, LOOSER);
  }
}

/* A display's end digit may be faint, or a lone 1 far from the rest. Without it the others read
 * surely, so a longer band always has its say. */
static void look_past_ends(const inkmote_candidate *piece, inkmote_attempts *line) {
  if (line->status != INKMOTE_OK || !reads_displays(line->reader) ||
      line->best->evidence.signs == line->best->evidence.unknown)
    return;
  inkmote_strip band = inkmote_grow_strip(&line->best->band, WHOLE, piece->height * 5 / 4);
  inkmote_attempt(line, &band, (inkmote_ink)line->best->ink, 0);
}

static bool is_accounted_for(const inkmote_survey *survey, const inkmote_candidate *piece) {
  int32_t covered = 0;
  for (const inkmote_candidate *other = survey->pieces.items; other < piece; other++)
    if (other->state == SETTLED) covered += inkmote_share_covered(piece, other);
  return covered >= COVERED;
}

static bool has_more_notes(const void *a, const void *b) {
  return ((const inkmote_candidate *)a)->notes > ((const inkmote_candidate *)b)->notes;
}

/* The strongest first: they show which way is up, and make weaker ones on them needless. */
static inkmote_status read_pieces(inkmote_survey *survey) {
  inkmote_candidates *pieces = &survey->pieces;
  inkmote_candidate *const end = pieces->items + pieces->count;
  int64_t columns_left =
      (int64_t)survey->view->width * survey->view->height / PIXELS_A_COLUMN + 16384;
  for (inkmote_candidate *piece = pieces->items; piece < end; piece++)
    piece->notes = inkmote_strength_of(piece);
  inkmote_sort(pieces->items, pieces->count, sizeof *pieces->items, has_more_notes);
  if (survey->reader->delegate_looks_ahead) announce_pieces(survey, columns_left);
  for (inkmote_candidate *piece = pieces->items; piece < end; piece++) {
    piece->state = DROPPED;
    if (piece->notes < INKMOTE_LEAST_STRENGTH || is_accounted_for(survey, piece)) continue;
    pieces->crowded |= columns_left < 0;
    if (columns_left < 0) continue;
    inkmote_attempts line = {survey->reader, survey->view, NULL, INKMOTE_OK, 0};
    read_piece(survey, piece, &line);
    look_past_ends(piece, &line);
    if (line.status != INKMOTE_OK) return line.status;
    columns_left -= line.columns;
    const inkmote_evidence *evidence = &line.best->evidence;
    if (!is_text(piece, evidence)) {
      inkmote_discard(survey->reader, line.best);
      continue;
    }
    piece->state = inkmote_is_sure(evidence) ? SETTLED : TEXT;
    piece->notes = (int32_t)(survey->reader->end - (int8_t *)line.best);
    inkmote_point way = way_of(&line.best->band);
    point_along(piece, way);
    /* A band that was located may have moved to other ink than the finder meant. */
    for (int32_t station = START; !survey->reader->tuning.band_percent && station <= END; station++)
      piece->middle[station] = centre_of(&line.best->band, station);
    survey->forward =
        plus(survey->forward, times(way, clamp32(inkmote_merit(evidence), 0, 64 * ONE)));
  }
  return INKMOTE_OK;
}

static int32_t merit_of(const inkmote_survey *survey, const inkmote_candidate *piece) {
  return inkmote_merit(&reading_of(survey, piece)->evidence);
}

/* Of pieces on the same ink, the one that reads best stays. With a pattern, it must also match. */
static void drop_losers(inkmote_survey *survey) {
  inkmote_candidate *const first = survey->pieces.items, *const end = first + survey->pieces.count;
  for (inkmote_candidate *a = first; a < end; a++)
    for (inkmote_candidate *b = a + 1; b < end && a->state != DROPPED; b++)
      if (b->state != DROPPED &&
          max32(inkmote_share_covered(a, b), inkmote_share_covered(b, a)) >= CLASHES)
        (merit_of(survey, b) > merit_of(survey, a) ? a : b)->state = DROPPED;
  survey->pieces.count = 0;
  for (inkmote_candidate *piece = first; piece < end; piece++)
    if (piece->state != DROPPED &&
        (!survey->reader->pattern || reading_of(survey, piece)->char_count))
      first[survey->pieces.count++] = *piece;
}

inkmote_status inkmote_start_survey(inkmote_reader *reader, const inkmote_view *view,
                                    int32_t first_level, inkmote_survey *survey) {
  const inkmote_strip *region = &view->region;
  inkmote_point way = way_of(region);
  inkmote_candidates *pieces = &survey->pieces;
  *survey =
      (inkmote_survey){reader,
                       view,
                       {0},
                       times(way, 2 * ONE),
                       dot(turned(way), minus(region->bottom[MIDDLE], region->top[MIDDLE])) < 0};
  pieces->capacity =
      LEAST_CANDIDATES + (int32_t)((int64_t)view->width * view->height / PIXELS_A_CANDIDATE);
  pieces->items = inkmote_keep(reader, (size_t)pieces->capacity * sizeof *pieces->items);
  return pieces->items ? inkmote_find(reader, view, first_level, pieces) : INKMOTE_NO_MEMORY;
}

inkmote_status inkmote_read_survey(inkmote_survey *survey) {
  inkmote_status status = read_pieces(survey);
  if (status == INKMOTE_OK) drop_losers(survey);
  return status;
}
