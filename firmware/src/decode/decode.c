#include "decode.h"

#include <string.h>

#include "../numbers.h"

enum { BLANK = 0, LONGEST_UTF8 = 4 };

static size_t put_utf8(uint32_t code_point, char *out) {
  size_t bytes = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
  for (size_t i = bytes - 1; i > 0; i--, code_point >>= 6)
    out[i] = (char)(0x80 | (code_point & 63));
  out[0] = (char)(bytes == 1 ? code_point : 0xFF00u >> bytes | code_point);
  return bytes;
}

inkmote_status inkmote_parse_allowed(const inkmote_decoder *decoder, const char *characters,
                                     uint8_t *allowed) {
  uint8_t bits[INKMOTE_ALLOWED_BYTES];
  memset(bits, characters && *characters ? 0 : 255, sizeof bits);
  while (characters && *characters) {
    char utf8[LONGEST_UTF8];
    size_t bytes = 0;
    int32_t class = 1;
    for (; class < decoder->classes; class++) {
      bytes = put_utf8(decoder->alphabet[class], utf8);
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
  return decoder->allowed[class_index / 8] >> class_index % 8 & 1;
}

void inkmote_judge(const inkmote_decoder *decoder, const int8_t *logits, void *verdict) {
  int32_t best = BLANK, second = BLANK, top = logits[BLANK], second_logit = INT8_MIN - 1;
  for (int32_t class = 1; class < decoder->classes; class++) {
    int32_t logit = logits[class];
    if (logit <= second_logit) continue;
    top = max32(top, logit);
    if (!inkmote_is_allowed(decoder, class)) continue;
    second = logit > logits[best] ? best : class;
    best = logit > logits[best] ? class : best;
    second_logit = logits[second];
  }
  /* Forbidden classes count in the total, so that a forced reading is an unsure one. */
  uint32_t total = 0;
  for (int32_t class = 0; class < decoder->classes; class++)
    total += decoder->odds[top - logits[class]];
  inkmote_verdict judged = {
      (uint16_t)best, (uint16_t)second,
      (uint16_t)((uint32_t)decoder->odds[top - logits[best]] * INKMOTE_CERTAIN / total),
      (uint16_t)(second == best
                     ? 0
                     : (uint32_t)decoder->odds[top - logits[second]] * INKMOTE_CERTAIN / total)};
  memcpy(verdict, &judged, sizeof judged);
}

/* The chance that a frame spells what was read. A runner-up that would only move the border
 * between two runs spells the same. */
static uint32_t agreement(uint16_t before, inkmote_verdict frame, uint16_t after) {
  bool run_survives =
      frame.best == BLANK ? before != after : frame.best == before || frame.best == after;
  bool harmless = run_survives && (frame.second == before || frame.second == after ||
                                   (frame.second == BLANK && before != after));
  return (uint32_t)frame.best_chance + (harmless ? frame.second_chance : 0);
}

static uint16_t both(uint32_t chance, uint32_t other) {
  return (uint16_t)(chance * other / INKMOTE_CERTAIN);
}

static bool is_digit(uint32_t c) { return c - '0' < 10 || c - 0x660 < 10 || c - 0x6F0 < 10; }

static bool joins_digits(uint32_t c) {
  return c == '.' || c == ',' || c == ':' || c == '/' || c == 0x66B || c == 0x66C;
}

/* Numbers run left to right even in right-to-left text, so the mirror shows them backwards. */
static void turn_numbers(inkmote_char *chars, int32_t count) {
  for (int32_t first = 0, end; first < count; first = end) {
    end = first + 1;
    if (!is_digit(chars[first].code_point)) continue;
    while (end < count && (is_digit(chars[end].code_point) ||
                           (joins_digits(chars[end].code_point) && end + 1 < count &&
                            is_digit(chars[end + 1].code_point))))
      end++;
    for (int32_t a = first, b = end - 1; a < b; a++, b--) {
      inkmote_char held = chars[a];
      chars[a] = chars[b];
      chars[b] = held;
    }
  }
}

static uint16_t frame_x(const inkmote_decoder *decoder, const inkmote_placement *place,
                        int32_t frame) {
  int32_t column = (frame - INKMOTE_MARGIN_FRAMES) * decoder->stride + decoder->stride / 2;
  int64_t x = place->x + ((int64_t)column * place->step >> 16);
  return (uint16_t)(x < 0 ? 0 : x < place->image_width ? x : place->image_width - 1);
}

void *inkmote_record_at(const inkmote_verdicts *verdicts, int32_t frame) {
  return (char *)verdicts->records + (size_t)(frame - verdicts->first) * verdicts->record_bytes;
}

inkmote_verdict inkmote_verdict_at(const inkmote_verdicts *verdicts, int32_t frame) {
  inkmote_verdict verdict = {BLANK, BLANK, 0, 0};
  if (frame < verdicts->end) memcpy(&verdict, inkmote_record_at(verdicts, frame), sizeof verdict);
  return verdict;
}

inkmote_spelling inkmote_start_spelling(void *memory) {
  return (inkmote_spelling){memory, 0, 0, BLANK, INKMOTE_CERTAIN};
}

void inkmote_spell(const inkmote_decoder *decoder, const inkmote_verdicts *verdicts, int32_t end,
                   const inkmote_placement *placement, inkmote_spelling *spelling) {
  inkmote_char *chars = spelling->chars;
  int32_t count = spelling->count;
  uint16_t before = spelling->last_class, line = spelling->confidence;
  for (int32_t frame = spelling->next_frame; frame < end; frame++) {
    inkmote_verdict now = inkmote_verdict_at(verdicts, frame);
    uint32_t chance = agreement(before, now, inkmote_verdict_at(verdicts, frame + 1).best);
    uint32_t code_point = decoder->alphabet[now.best];
    bool idle_space = code_point == ' ' && (count == 0 || chars[count - 1].code_point == ' ');
    if (now.best != BLANK && now.best != before && !idle_space)
      chars[count++] =
          (inkmote_char){code_point, INKMOTE_CERTAIN, frame_x(decoder, placement, frame)};
    /* Doubt in a gap, where a character may be missing, falls on the one before it. */
    if (count) chars[count - 1].confidence = both(chars[count - 1].confidence, chance);
    line = both(line, chance);
    before = now.best;
  }
  *spelling = (inkmote_spelling){chars, count, end, before, line};
}

inkmote_status inkmote_conclude(const inkmote_decoder *decoder, inkmote_spelling *spelling,
                                size_t bytes, inkmote_result *result) {
  inkmote_char *chars = spelling->chars;
  int32_t count = spelling->count;
  if (count && chars[count - 1].code_point == ' ') count--;
  if (decoder->mirrored) turn_numbers(chars, count);
  char *text = (char *)(chars + count), *end = text;
  for (int32_t index = 0; index < count; index++) {
    if ((char *)chars + bytes - end <= LONGEST_UTF8) return INKMOTE_TOO_WIDE;
    end += put_utf8(chars[index].code_point, end);
  }
  *end = '\0';
  *result = (inkmote_result){text, chars, count, spelling->confidence};
  return INKMOTE_OK;
}
