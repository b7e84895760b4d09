/* From the start of work: the places, the lines, the page's characters, and then the text of the
 * page and of each line. */
#include <string.h>

#include "../decode/text.h"
#include "survey.h"

enum { BOX_PERCENT = 160 }; /* of the capitals: with accents and descenders */

static void set_box(inkmote_line *line, const inkmote_strip *outline, const inkmote_image *image) {
  inkmote_point low = {image->width - 1, image->height - 1}, high = {1, 1};
  for (int32_t index = 0; index < 6; index++) {
    inkmote_point at =
        whole_pixels_of(index < 3 ? outline->top[index] : outline->bottom[index - 3]);
    low = (inkmote_point){clamp32(at.x, 0, low.x), clamp32(at.y, 0, low.y)};
    high =
        (inkmote_point){clamp32(at.x, high.x, image->width), clamp32(at.y, high.y, image->height)};
  }
  line->x = low.x, line->width = max32(high.x - low.x, 1);
  line->y = low.y, line->height = max32(high.y - low.y, 1);
  line->corners[0] = whole_pixels_of(outline->top[START]);
  line->corners[1] = whole_pixels_of(outline->top[END]);
  line->corners[2] = whole_pixels_of(outline->bottom[END]);
  line->corners[3] = whole_pixels_of(outline->bottom[START]);
}

/* From the start of one strip to the end of another. */
static inkmote_strip span(const inkmote_strip *first, const inkmote_strip *last) {
  inkmote_point top = between(first->top[START], last->top[END], WHOLE / 2);
  inkmote_point bottom = between(first->bottom[START], last->bottom[END], WHOLE / 2);
  return (inkmote_strip){{first->top[START], top, last->top[END]},
                         {first->bottom[START], bottom, last->bottom[END]}};
}

static void place_line(const inkmote_survey *survey, const inkmote_place *first,
                       const inkmote_place *last, inkmote_line *line) {
  bool mirrored = survey->reader->settings.mirrored;
  const inkmote_candidate *left = survey->pieces.items + (mirrored ? last : first)->piece;
  const inkmote_candidate *right = survey->pieces.items + (mirrored ? first : last)->piece;
  inkmote_strip capitals = inkmote_capitals_in(survey, left),
                end = inkmote_capitals_in(survey, right);
  line->band = reading_of(survey, left)->band;
  line->ink = reading_of(survey, left)->ink;
  if (first != last) {
    capitals = span(&capitals, &end);
    line->band = span(&line->band, &reading_of(survey, right)->band);
  }
  inkmote_strip outline = inkmote_band_around(&capitals, BOX_PERCENT);
  set_box(line, &outline, &survey->view->image);
}

/* Returns the end of the characters. A piece that reads as nothing, as its characters are not
 * allowed, still lowers the confidence. */
static inkmote_char *add_pieces(const inkmote_survey *survey, const inkmote_place *place,
                                const inkmote_place *end, inkmote_char *chars,
                                inkmote_result *result) {
  *result = (inkmote_result){.chars = chars, .confidence = INKMOTE_CERTAIN};
  for (; place < end; place++) {
    const inkmote_reading *reading = reading_of(survey, survey->pieces.items + place->piece);
    result->confidence = inkmote_both(result->confidence, inkmote_contested_confidence(reading));
    result->evidence.signs += reading->evidence.signs;
    result->evidence.unknown += reading->evidence.unknown;
    result->evidence.doubt += reading->evidence.doubt;
    if (!reading->char_count) continue;
    if (chars > result->chars)
      *chars++ = (inkmote_char){' ', INKMOTE_CERTAIN, chars_of(reading)->x};
    memcpy(chars, chars_of(reading), (size_t)reading->char_count * sizeof *chars);
    chars += reading->char_count;
  }
  result->char_count = (int32_t)(chars - result->chars);
  result->matched = survey->reader->pattern && result->char_count;
  return chars;
}

static bool write_texts(inkmote_reader *reader, inkmote_line *lines, inkmote_page *page,
                        char *text) {
  for (int32_t index = -1; index < page->line_count && text; index++) {
    inkmote_result *result = index < 0 ? &page->result : &lines[index].result;
    result->text = text;
    text = inkmote_write_text(result->chars, result->char_count, text, reader->kept);
  }
  if (text) inkmote_note_use(reader, text, INKMOTE_LONGEST_UTF8);
  return text;
}

inkmote_status inkmote_assemble(const inkmote_survey *survey, const inkmote_tuning *tuning,
                                inkmote_page *page) {
  inkmote_reader *reader = survey->reader;
  size_t count = (size_t)survey->pieces.count, room = (size_t)(reader->kept - reader->work);
  size_t bytes = align16(count * sizeof(inkmote_place));
  if (bytes > room) return INKMOTE_NO_MEMORY;
  if (!inkmote_load(reader, reader->model)) return INKMOTE_ENGINE_FAILED;
  inkmote_place *places = (inkmote_place *)(void *)reader->work, *const end = places + count;
  inkmote_order(survey, places);
  inkmote_line *lines = (inkmote_line *)(void *)(reader->work + bytes), *line = lines;
  size_t line_count = 0, char_count = count;
  for (const inkmote_place *place = places; place < end; place++) {
    line_count += place->starts_line;
    char_count += (size_t)reading_of(survey, survey->pieces.items + place->piece)->char_count;
  }
  if (bytes + line_count * sizeof *lines + char_count * sizeof(inkmote_char) > room)
    return INKMOTE_NO_MEMORY;
  inkmote_char *const first = (inkmote_char *)(void *)(lines + line_count), *chars = first;
  inkmote_page whole = {
      {.chars = first, .confidence = INKMOTE_CERTAIN}, lines, 0, survey->pieces.crowded};
  for (const inkmote_place *place = places, *next; place < end; place = next) {
    for (next = place + 1; next < end && !next->starts_line;) next++;
    inkmote_char *after = add_pieces(survey, place, next, chars + (line > lines), &line->result);
    line->result.confidence = inkmote_calibrate(tuning, line->result.confidence);
    whole.result.confidence = inkmote_both(whole.result.confidence, line->result.confidence);
    if (!line->result.char_count) continue;
    place_line(survey, place, next - 1, line);
    if (line > lines) *chars = (inkmote_char){'\n', INKMOTE_CERTAIN, (uint16_t)line->x};
    chars = after;
    line++;
  }
  whole.line_count = (int32_t)(line - lines);
  whole.result.char_count = (int32_t)(chars - first);
  whole.result.matched = reader->pattern && whole.line_count;
  if (whole.crowded || (reader->pattern && !whole.line_count)) whole.result.confidence = 0;
  if (!write_texts(reader, lines, &whole, (char *)chars)) return INKMOTE_NO_MEMORY;
  *page = whole;
  return INKMOTE_OK;
}
