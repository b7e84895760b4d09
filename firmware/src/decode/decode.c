#include "decode.h"

#include <string.h>

#include "../numbers.h"
#include "pattern.h"
#include "search.h"
#include "text.h"

enum { BLANK = 0 };

inkmote_status inkmote_parse_allowed(const inkmote_decoder *decoder, const char *characters,
                                     uint8_t *allowed) {
  uint8_t bits[INKMOTE_ALLOWED_BYTES] = {0};
  while (*characters) {
    char utf8[INKMOTE_LONGEST_UTF8];
    size_t bytes = 0;
    int32_t class = 1;
    for (; class < decoder->classes; class++) {
      bytes = inkmote_put_utf8(decoder->alphabet[class], utf8);
      if (strncmp(characters, utf8, bytes) == 0) break;
    }
    if (class == decoder->classes) return INKMOTE_NOT_IN_ALPHABET;
    bits[class / 8] |= (uint8_t)(1 << class % 8);
    characters += bytes;
  }
  memcpy(allowed, bits, sizeof bits);
  return INKMOTE_OK;
}

bool inkmote_is_allowed(const inkmote_decoder *decoder, int32_t class_index) {
  return (!decoder->allowed || decoder->allowed[class_index / 8] >> class_index % 8 & 1) &&
         (!decoder->pattern ||
          inkmote_positions_of(decoder->pattern, decoder->alphabet[class_index]));
}

inkmote_status inkmote_check_pattern(const inkmote_decoder *decoder,
                                     const inkmote_pattern *pattern) {
  if (!pattern->first || decoder->mirrored) return INKMOTE_BAD_PATTERN;
  uint64_t missing = UINT64_MAX >> (INKMOTE_PATTERN_POSITIONS - pattern->position_count);
  for (int32_t class = 1; class < decoder->classes; class++)
    missing &= ~inkmote_positions_of(pattern, decoder->alphabet[class]);
  return missing ? INKMOTE_NOT_IN_ALPHABET : INKMOTE_OK;
}

static ALWAYS_INLINE inkmote_top_two top_two(const inkmote_decoder *decoder, const int8_t *logits,
                                             bool is_free) {
  int32_t best = BLANK, second = BLANK, second_logit = INT8_MIN - 1;
  for (int32_t class = 1; class < decoder->classes; class++) {
    int32_t logit = logits[class];
    if (logit <= second_logit || !(is_free || inkmote_is_allowed(decoder, class))) continue;
    second = logit > logits[best] ? best : class;
    best = logit > logits[best] ? class : best;
    second_logit = logits[second];
  }
  return (inkmote_top_two){(uint16_t)best, (uint16_t)second, 0, 0};
}

/* `odds` is indexed by minus the logit. */
static void add_chances(inkmote_top_two *two, const uint16_t *odds, const int8_t *logits,
                        uint32_t total) {
  two->best_chance = (uint16_t)((uint32_t)odds[-logits[two->best]] * INKMOTE_CERTAIN / total);
  if (two->second != two->best)
    two->second_chance = (uint16_t)((uint32_t)odds[-logits[two->second]] * INKMOTE_CERTAIN / total);
}

void inkmote_rank_classes(const inkmote_decoder *decoder, const int8_t *logits, void *ranking) {
  inkmote_ranking ranked = {.free = top_two(decoder, logits, true)};
  ranked.allowed =
      decoder->allowed && !decoder->pattern ? top_two(decoder, logits, false) : ranked.free;
  /* Forbidden classes count in the total, so that a forced reading is an unsure one. */
  const uint16_t *odds = decoder->odds + logits[ranked.free.best];
  uint32_t total = 0;
  for (int32_t class = 0; class < decoder->classes; class++) total += odds[-logits[class]];
  add_chances(&ranked.free, odds, logits, total);
  add_chances(&ranked.allowed, odds, logits, total);
  memcpy(ranking, &ranked, sizeof ranked);
  if (decoder->pattern) inkmote_list_choices(decoder, logits, odds, total, ranking);
}

/* The chance that a frame gives what was read. A runner-up that would only move the border
 * between two runs gives the same. */
static uint32_t agreement(uint16_t before, inkmote_top_two frame, uint16_t after) {
  bool run_survives =
      frame.best == BLANK ? before != after : frame.best == before || frame.best == after;
  bool harmless = run_survives && (frame.second == before || frame.second == after ||
                                   (frame.second == BLANK && before != after));
  return (uint32_t)frame.best_chance + (harmless ? frame.second_chance : 0);
}

static uint16_t frame_x(const inkmote_decoder *decoder, const inkmote_placement *place,
                        int32_t frame) {
  int32_t column = (frame - INKMOTE_MARGIN_FRAMES) * decoder->stride + decoder->stride / 2;
  int64_t x = place->x + ((int64_t)column * place->step >> 16);
  return (uint16_t)(x < 0 ? 0 : x < place->image_width ? x : place->image_width - 1);
}

void *inkmote_record_at(const inkmote_rankings *rankings, int32_t frame) {
  return (char *)rankings->records + (size_t)(frame - rankings->first) * rankings->record_bytes;
}

inkmote_ranking inkmote_ranking_at(const inkmote_rankings *rankings, int32_t frame) {
  inkmote_ranking ranking = {{BLANK, BLANK, 0, 0}, {BLANK, BLANK, 0, 0}};
  if (frame < rankings->end) memcpy(&ranking, inkmote_record_at(rankings, frame), sizeof ranking);
  return ranking;
}

inkmote_transcript inkmote_start_transcript(void *memory) {
  return (inkmote_transcript){.chars = memory, .allowed.confidence = INKMOTE_CERTAIN};
}

static void add_evidence(const inkmote_decoder *decoder, inkmote_top_two now, uint16_t after,
                         inkmote_transcript *transcript) {
  uint16_t before = transcript->free.last_class;
  uint32_t code_point = decoder->alphabet[now.best];
  bool is_sign = now.best != BLANK && now.best != before && code_point != ' ';
  transcript->evidence.signs += is_sign;
  transcript->evidence.unknown += is_sign && code_point == INKMOTE_UNKNOWN;
  transcript->evidence.doubt += (int32_t)(INKMOTE_CERTAIN - agreement(before, now, after)) >> 8;
  transcript->free.last_class = now.best;
}

void inkmote_collapse(const inkmote_decoder *decoder, const inkmote_rankings *rankings, int32_t end,
                      const inkmote_placement *placement, inkmote_transcript *transcript) {
  inkmote_char *chars = transcript->chars;
  inkmote_path *path = &transcript->allowed;
  int32_t count = transcript->count;
  for (int32_t frame = transcript->next_frame; frame < end; frame++) {
    inkmote_ranking now = inkmote_ranking_at(rankings, frame),
                    next = inkmote_ranking_at(rankings, frame + 1);
    add_evidence(decoder, now.free, next.free.best, transcript);
    uint32_t chance = agreement(path->last_class, now.allowed, next.allowed.best);
    uint32_t code_point = decoder->alphabet[now.allowed.best];
    bool idle_space = code_point == ' ' && (count == 0 || chars[count - 1].code_point == ' ');
    /* Doubt in a gap, where a character may be missing, falls on the one before it, or else on the
     * line's first. */
    if (now.allowed.best != BLANK && now.allowed.best != path->last_class && !idle_space) {
      chars[count] = (inkmote_char){code_point, count ? INKMOTE_CERTAIN : path->confidence,
                                    frame_x(decoder, placement, frame)};
      count++;
    }
    if (count) chars[count - 1].confidence = inkmote_both(chars[count - 1].confidence, chance);
    *path = (inkmote_path){now.allowed.best, inkmote_both(path->confidence, chance)};
  }
  transcript->count = count;
  transcript->next_frame = end;
}

/* The search comes first, since collapsing overwrites the records. It needs the whole line. */
static NEVER_INLINE void collapse_to_match(const inkmote_decoder *decoder,
                                           const inkmote_rankings *rankings,
                                           const inkmote_placement *placement,
                                           inkmote_transcript *transcript) {
  inkmote_char match[INKMOTE_LONGEST_MATCH];
  uint16_t confidence = 0;
  int32_t count = rankings->first ? 0 : inkmote_search(decoder, rankings, match, &confidence);
  inkmote_collapse(decoder, rankings, rankings->end, placement, transcript);
  for (int32_t index = 0; index < count; index++) {
    match[index].x = frame_x(decoder, placement, match[index].x);
    transcript->chars[index] = match[index];
  }
  transcript->count = count;
  transcript->allowed.confidence = confidence;
}

inkmote_status inkmote_end_transcript(const inkmote_decoder *decoder,
                                      const inkmote_rankings *rankings,
                                      const inkmote_placement *placement,
                                      inkmote_transcript *transcript, size_t bytes,
                                      inkmote_result *result) {
  if (decoder->pattern)
    collapse_to_match(decoder, rankings, placement, transcript);
  else
    inkmote_collapse(decoder, rankings, rankings->end, placement, transcript);
  inkmote_char *chars = transcript->chars;
  int32_t count = transcript->count;
  uint16_t confidence = transcript->allowed.confidence;
  if (count && chars[count - 1].code_point == ' ' && !decoder->pattern) count--;
  if (decoder->mirrored) inkmote_turn_numbers(chars, count);
  /* To be sure that a sign is unknown is not to have read it. */
  for (int32_t index = 0; index < count; index++)
    if (chars[index].code_point == INKMOTE_UNKNOWN) confidence = chars[index].confidence = 0;
  char *text = (char *)(chars + count);
  if (!inkmote_write_text(chars, count, text, (char *)chars + bytes)) return INKMOTE_TOO_WIDE;
  *result = (inkmote_result){
      text, chars, count, confidence, decoder->pattern && count, transcript->evidence};
  return INKMOTE_OK;
}
