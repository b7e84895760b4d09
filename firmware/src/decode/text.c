#include "text.h"

#include "../numbers.h"

size_t inkmote_put_utf8(uint32_t code_point, char *out) {
  size_t bytes = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
  for (size_t i = bytes - 1; i > 0; i--, code_point >>= 6)
    out[i] = (char)(0x80 | (code_point & 63));
  out[0] = (char)(bytes == 1 ? code_point : 0xFF00u >> bytes | code_point);
  return bytes;
}

char *inkmote_write_text(const inkmote_char *chars, int32_t count, char *text, const void *limit) {
  for (int32_t index = 0; index < count; index++) {
    if ((const char *)limit - text <= INKMOTE_LONGEST_UTF8) return NULL;
    text += inkmote_put_utf8(chars[index].code_point, text);
  }
  if (text >= (const char *)limit) return NULL;
  *text = '\0';
  return text + 1;
}

bool inkmote_is_digit(uint32_t c) { return c - '0' < 10 || c - 0x660 < 10 || c - 0x6F0 < 10; }

static bool joins_digits(uint32_t c) {
  return c == '.' || c == ',' || c == ':' || c == '/' || c == 0x66B || c == 0x66C;
}

void inkmote_turn_numbers(inkmote_char *chars, int32_t count) {
  for (int32_t first = 0, end; first < count; first = end) {
    end = first + 1;
    if (!inkmote_is_digit(chars[first].code_point)) continue;
    while (end < count && (inkmote_is_digit(chars[end].code_point) ||
                           (joins_digits(chars[end].code_point) && end + 1 < count &&
                            inkmote_is_digit(chars[end + 1].code_point))))
      end++;
    for (int32_t a = first, b = end - 1; a < b; a++, b--) {
      inkmote_char held = chars[a];
      chars[a] = chars[b];
      chars[b] = held;
    }
  }
}

uint16_t inkmote_both(uint32_t chance, uint32_t other) {
  return (uint16_t)(chance * other / INKMOTE_CERTAIN);
}

uint16_t inkmote_calibrate(const inkmote_tuning *tuning, uint16_t chance) {
  const int32_t *knots = tuning->calibration, last = INKMOTE_KNOTS - 1;
  if (!knots[last] || !chance) return chance;
  int32_t knot = 0, from = 0, span = 32768;
  for (; knot < last - 1 && chance >= from + span; knot++) {
    from += span;
    if (knot < last - 2) span /= 2;
  }
  return (uint16_t)(knots[knot] + scaled(knots[knot + 1] - knots[knot], chance - from + 1, span));
}
