/* Reading one line. A crop's edges suggest a band at little cost. Only if that reads unsurely, or
 * there may be more, does the finder look. */
#include <stdlib.h>
#include <string.h>

#include "../decode/text.h"
#include "page.h"
#include "survey.h"

enum { UPRIGHT_FAVOUR = ONE * 3 / 4 };        /* people crop text the right way up */
enum { PHOTO_PIXELS = 120, PHOTO_SHAPE = 3 }; /* a higher, squarer image may hide small lines */
enum { SMALL_PRINT = 45, CAPTION = 33 };      /* percent of the main line's height */
enum { FILLS_CROP = 45 };                     /* percent of the crop's height */
enum { LEVELS_TO_START_AT = 3 };
enum { SLIVER = 22 };                /* percent of the capitals that the edge may cut */
enum { NEAR_EDGE = 30, LOWER = 90 }; /* percent of its own height, and of the main line's */

/* From the capitals to the crop's top or bottom, in percent of their height. */
static int32_t margin_of(const inkmote_survey *survey, const inkmote_candidate *piece) {
  const inkmote_strip *region = &survey->view->region;
  inkmote_point down = inkmote_direction_of(minus(region->bottom[MIDDLE], region->top[MIDDLE]));
  int32_t depth = along(minus(piece->middle[MIDDLE], region->top[MIDDLE]), down);
  int32_t room = min32(depth, inkmote_strip_height(region) - depth);
  return scaled(room, 100, max32(piece->height, 1)) - 50;
}

static bool is_cut_off(const inkmote_survey *survey, const inkmote_candidate *piece) {
  return margin_of(survey, piece) < -SLIVER;
}

static bool is_legible(const inkmote_evidence *evidence) {
  return inkmote_merit(evidence) > evidence->signs * ONE * 3 / 10;
}

static inkmote_candidate candidate_of(const inkmote_strip *band) {
  return (inkmote_candidate){
      .middle = {centre_of(band, START), centre_of(band, MIDDLE), centre_of(band, END)},
      .height = inkmote_strip_height(band) * 3 / 5};
}

static bool is_off_line(const inkmote_candidate *piece, const inkmote_candidate *line) {
  inkmote_point down = turned(inkmote_direction_of(chord_of(line)));
  return 2 * abs(along(minus(piece->middle[MIDDLE], line->middle[MIDDLE]), down)) > line->height;
}

/* Tiny print beside a line that fills the crop, as on a plate: nobody cropped it for that. */
static bool is_caption(const inkmote_survey *survey, const inkmote_candidate *piece,
                       const inkmote_candidate *line) {
  return line->height >= scaled(inkmote_strip_height(&survey->view->region), FILLS_CROP, 100) &&
         piece->height < scaled(line->height, CAPTION, 100) && is_off_line(piece, line);
}

/* The finder may take what shows of a neighbouring line for whole, lower letters, and the reader
 * may make something of them. So a lower piece at the edge must be a sure word, as small print must
 * be sure. */
static bool reads_beside(const inkmote_survey *survey, const inkmote_candidate *piece,
                         const inkmote_candidate *line) {
  const inkmote_evidence *evidence = &reading_of(survey, piece)->evidence;
  if (piece->height < scaled(line->height, LOWER, 100) && margin_of(survey, piece) < NEAR_EDGE &&
      is_off_line(piece, line))
    return inkmote_is_sure(evidence) && evidence->signs > 1;
  return piece->height < scaled(line->height, SMALL_PRINT, 100) ? inkmote_is_sure(evidence)
                                                                : is_legible(evidence);
}

/* Keeps the pieces that are the crop's own text: all that are legible, or else the best. */
static void drop_scraps(inkmote_survey *survey) {
  inkmote_candidates *pieces = &survey->pieces;
  int32_t kept = 0, best = 0;
  int64_t most = INT64_MIN;
  for (int32_t index = 0; index < pieces->count; index++) {
    const inkmote_candidate *piece = pieces->items + index;
    /* By size too, or a long caption would outweigh a short number. */
    int32_t merit = inkmote_merit(&reading_of(survey, piece)->evidence);
    int64_t weight = merit > 0 ? (int64_t)merit * piece->height : merit;
    if (weight > most && !is_cut_off(survey, piece)) most = weight, best = index;
  }
  if (!pieces->count) return;
  const inkmote_candidate line = pieces->items[best];
  for (int32_t index = 0; index < pieces->count; index++) {
    const inkmote_candidate *piece = pieces->items + index;
    bool reads = reads_beside(survey, piece, &line);
    if (!is_cut_off(survey, piece) && !is_caption(survey, piece, &line) && (index == best || reads))
      pieces->items[kept++] = *piece;
  }
  pieces->count = kept;
}

static inkmote_status give(inkmote_attempts *line, inkmote_line *out) {
  inkmote_reader *reader = line->reader;
  if (line->status != INKMOTE_OK) return line->status;
  const inkmote_reading best = *line->best;
  inkmote_char *chars = (inkmote_char *)(void *)reader->work;
  memmove(chars, chars_of(line->best), (size_t)best.char_count * sizeof *chars);
  char *text = (char *)(chars + best.char_count);
  if (!inkmote_write_text(chars, best.char_count, text, reader->end)) return INKMOTE_TOO_WIDE;
  *out = (inkmote_line){.band = best.band, .ink = best.ink};
  out->result =
      (inkmote_result){text,
                       chars,
                       best.char_count,
                       inkmote_calibrate(&reader->tuning, inkmote_contested_confidence(&best)),
                       reader->pattern && best.char_count,
                       best.evidence};
  return INKMOTE_OK;
}

/* Whether any candidate lies off the line that has been read. */
static bool finds_more(const inkmote_survey *survey, inkmote_candidate known) {
  for (int32_t index = 0; index < survey->pieces.count; index++) {
    const inkmote_candidate *piece = survey->pieces.items + index;
    known.height = piece->height;
    if (inkmote_strength_of(piece) >= INKMOTE_LEAST_STRENGTH && !is_cut_off(survey, piece) &&
        inkmote_share_covered(piece, &known) < ONE * 3 / 4)
      return true;
  }
  return false;
}

/* What the finder makes of a crop, beside the first attempt. */
typedef struct {
  inkmote_page page;
  int32_t signs;
  bool apart;     /* the first attempt read other ink */
  bool on_it;     /* the first attempt ran along every piece */
  bool is_coarse; /* memory was too short for the finest level */
  bool saw_nothing;
} second_opinion;

static void compare_pieces(const inkmote_survey *survey, const inkmote_candidate *first,
                           second_opinion *opinion) {
  for (int32_t index = 0; index < survey->pieces.count; index++) {
    const inkmote_candidate *piece = survey->pieces.items + index;
    int32_t covered = inkmote_share_covered(piece, first);
    opinion->apart &= !covered;
    opinion->on_it &= covered >= ONE * 3 / 4;
    opinion->signs += reading_of(survey, piece)->evidence.signs;
  }
}

static second_opinion ask_finder(inkmote_attempts *line) {
  inkmote_reader *reader = line->reader;
  int8_t *const kept = reader->kept;
  inkmote_survey survey;
  second_opinion opinion = {.apart = true, .on_it = true};
  inkmote_candidate first = candidate_of(&line->best->band);
  inkmote_status status = INKMOTE_NO_MEMORY;
  for (int32_t level = 0; status == INKMOTE_NO_MEMORY && level < LEVELS_TO_START_AT; level++) {
    reader->kept = kept;
    opinion.is_coarse = level > 0;
    status = inkmote_start_survey(reader, line->view, level, &survey);
  }
  opinion.saw_nothing = status != INKMOTE_OK || !survey.pieces.count;
  if (status == INKMOTE_OK && inkmote_is_settled(line) && !finds_more(&survey, first))
    survey.pieces.count = 0;
  if (status == INKMOTE_OK) status = inkmote_read_survey(&survey);
  if (status == INKMOTE_OK) {
    drop_scraps(&survey);
    compare_pieces(&survey, &first, &opinion);
    status = inkmote_assemble(&survey, &(inkmote_tuning){0}, &opinion.page);
  }
  reader->kept = kept;
  if (status == INKMOTE_ENGINE_FAILED) line->status = status;
  return opinion;
}

/* A coarse look misses small lines: beside other ink, or in a high crop that does not read. */
static bool may_have_lost_a_line(const inkmote_attempts *line, const second_opinion *opinion,
                                 bool alone) {
  bool stumped = line->view->height > PHOTO_PIXELS && !is_legible(&line->best->evidence) &&
                 line->best->confidence < INKMOTE_CERTAIN / 2;
  return opinion->is_coarse &&
         ((opinion->saw_nothing && !alone) || (stumped && !opinion->page.line_count));
}

static bool has_several_lines(const inkmote_evidence *first, const second_opinion *opinion) {
  const inkmote_page *page = &opinion->page;
  if (page->line_count == 1)
    return opinion->apart && is_legible(&page->lines->result.evidence) && inkmote_is_sure(first) &&
           first->signs > 1;
  /* The pieces of one wavy line may overlap, and so pass for two. */
  bool is_one = opinion->on_it && is_legible(first) && first->signs >= opinion->signs * 7 / 8;
  return page->line_count > 1 && !is_one;
}

/* The finder's one line becomes a further attempt. */
static void consult_finder(inkmote_attempts *line, bool alone) {
  second_opinion opinion = ask_finder(line);
  if (may_have_lost_a_line(line, &opinion, alone)) {
    line->status = INKMOTE_NO_MEMORY;
  } else if (has_several_lines(&line->best->evidence, &opinion)) {
    line->status = INKMOTE_SEVERAL_LINES;
  } else if (opinion.page.line_count == 1) {
    const inkmote_line found = opinion.page.lines[0];
    inkmote_consider(line, &found.band, (inkmote_ink)found.ink, &found.result, 0);
  }
}

static void read_view(inkmote_attempts *line, const inkmote_location *location) {
  const inkmote_view *view = line->view;
  bool whole_only = line->reader->settings.whole_image;
  inkmote_attempt(line, whole_only ? &view->region : &location->band, INKMOTE_EITHER_INK, 0);
  if (line->status != INKMOTE_OK) return;
  const inkmote_strip first = line->best->band;
  /* A display has no words to give a wrong digit away, so even a sure reading is checked. */
  if (reads_displays(line->reader) && inkmote_is_settled(line)) {
    inkmote_strip tighter = inkmote_grow_strip(&first, scaled(WHOLE, TIGHTER, 100), 0);
    inkmote_attempt(line, &tighter, (inkmote_ink)line->best->ink, 0);
  }
  bool is_photo = view->height > PHOTO_PIXELS && view->width < PHOTO_SHAPE * view->height;
  /* A display taken whole has its legends and its bezel, which are no further lines. */
  bool alone = location->alone || whole_only;
  bool may_find = !whole_only || reads_displays(line->reader);
  if (may_find && (!inkmote_is_settled(line) || !alone || is_photo)) consult_finder(line, alone);
  /* Where neither saw a sign, more tries would only see faces in clouds. */
  if (line->status != INKMOTE_OK || !line->best->evidence.signs) return;
  /* The finder's strip has been tried in these ways already. */
  if (!memcmp(&first, &line->best->band, sizeof first)) {
    inkmote_try_other_ink(line);
    if (!whole_only) inkmote_try_resized(line, TIGHTER);
    if (line->status == INKMOTE_OK && !is_legible(&line->best->evidence))
      inkmote_try_upside_down(line, UPRIGHT_FAVOUR);
  }
  if (!whole_only && !inkmote_is_settled(line))
    inkmote_attempt(line, &view->region, (inkmote_ink)line->best->ink, 0);
}

inkmote_status inkmote_read_crop(inkmote_reader *reader, const inkmote_image *image,
                                 const inkmote_point *corners, inkmote_line *out) {
  inkmote_view view;
  inkmote_location location;
  *out = (inkmote_line){.result.text = ""};
  inkmote_status status = inkmote_open_view(reader, image, corners, &view);
  if (status != INKMOTE_OK) return status;
  if (!inkmote_load(reader, reader->model)) return INKMOTE_ENGINE_FAILED;
  enter_stage(reader, INKMOTE_STAGE_PREPARE);
  if (!inkmote_locate(&view, reader->work, &location)) {
    out->result.confidence = reader->pattern ? 0 : INKMOTE_CERTAIN;
    return INKMOTE_OK;
  }
  inkmote_attempts line = {reader, &view, NULL, INKMOTE_OK, 0};
  read_view(&line, &location);
  status = give(&line, out);
  reader->kept = reader->end;
  return status;
}

inkmote_status inkmote_read_region(inkmote_reader *reader, const inkmote_image *image,
                                   const inkmote_point *corners, inkmote_result *result) {
  inkmote_line line;
  inkmote_status status = inkmote_read_crop(reader, image, corners, &line);
  *result = line.result;
  return status;
}

inkmote_status inkmote_read(inkmote_reader *reader, const inkmote_image *image,
                            inkmote_result *result) {
  return inkmote_read_region(reader, image, NULL, result);
}

inkmote_status inkmote_read_line(inkmote_reader *reader, const inkmote_image *image,
                                 const inkmote_line *found, inkmote_result *result) {
  if (!found) return inkmote_read(reader, image, result);
  inkmote_view view;
  inkmote_line read = {.result.text = ""};
  inkmote_status status = inkmote_open_view(reader, image, NULL, &view);
  if (status == INKMOTE_OK &&
      (!inkmote_is_near(image, &found->band) || (uint32_t)found->ink > INKMOTE_LIGHT_INK))
    status = INKMOTE_BAD_REGION;
  if (status == INKMOTE_OK) {
    inkmote_attempts line = {reader, &view, NULL, INKMOTE_OK, 0};
    inkmote_attempt(&line, &found->band, (inkmote_ink)found->ink, 0);
    status = give(&line, &read);
    reader->kept = reader->end;
  }
  *result = read.result;
  return status;
}
