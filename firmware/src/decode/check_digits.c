#include "pattern.h"

enum { FILLER = 36 /* a passport's < */, NOT_A_SIGN = 37 };

const char *inkmote_usual_pattern(inkmote_check check) {
  switch (check) {
    case INKMOTE_LUHN:
    case INKMOTE_EAN: return "\\d([ -]?\\d)+";
    case INKMOTE_IBAN: return "[A-Z]{2}\\d\\d( ?[A-Z\\d])+";
    case INKMOTE_ISO_6346: return "[A-Z]{3} ?[UJZ] ?\\d{3} ?\\d{3}[ -]?\\d";
    case INKMOTE_PASSPORT: return "[A-Z\\d<]{30,44}";
    default: return "";
  }
}

static uint8_t value_of(uint32_t c) {
  return (uint8_t)(c - '0' < 10   ? c - '0'
                   : c - 'A' < 26 ? c - 'A' + 10
                   : c == '<'     ? FILLER
                                  : NOT_A_SIGN);
}

static bool all_below(const uint8_t *values, int32_t count, uint8_t limit) {
  while (count--)
    if (values[count] >= limit) return false;
  return true;
}

/* Every second digit from the right is multiplied. */
static bool sums_to_tens(const uint8_t *digits, int32_t count, bool is_luhn) {
  int32_t sum = 0;
  for (int32_t index = 0; index < count; index++) {
    int32_t digit = digits[count - 1 - index];
    sum += index % 2 == 0 ? digit : is_luhn ? 2 * digit - 9 * (digit > 4) : 3 * digit;
  }
  return count > 1 && all_below(digits, count, 10) && sum % 10 == 0;
}

static bool is_iban(const uint8_t *values, int32_t count) {
  if (count < 15 || count > 34 || !all_below(values, count, FILLER)) return false;
  int32_t rest = 0;
  for (int32_t index = 4; index < count + 4; index++)
    rest = (rest * (values[index % count] < 10 ? 10 : 100) + values[index % count]) % 97;
  return rest == 1;
}

/* Its letters' values skip the multiples of 11. */
static bool is_container(const uint8_t *values, int32_t count) {
  if (count != 11 || !all_below(values, count, FILLER)) return false;
  int32_t sum = 0;
  for (int32_t index = 0; index < 10; index++)
    sum += (values[index] + (values[index] ? (values[index] - 1) / 10 : 0)) << index;
  return sum % 11 % 10 == values[10];
}

/* ICAO 9303: `spans` are pairs of first and end, closed by two zeros. An empty field may have a
 * filler for its digit. */
static bool agrees(const uint8_t *values, const uint8_t *spans, int32_t digit_at) {
  int32_t sum = 0, weights = 0;
  for (; spans[1]; spans += 2)
    for (int32_t index = spans[0]; index < spans[1]; index++)
      sum += values[index] % FILLER * "\7\3\1"[weights++ % 3];
  return values[digit_at] == sum % 10 || (values[digit_at] == FILLER && sum == 0);
}

static bool field_agrees(const uint8_t *values, uint8_t first, uint8_t end) {
  return agrees(values, (const uint8_t[]){first, end, 0, 0}, end);
}

/* The second line of a passport or of a 36-column card, or the first or second of a 30-column one.
 */
static bool is_passport_line(const uint8_t *values, int32_t count) {
  if ((count != 30 && count != 36 && count != 44) || !all_below(values, count, NOT_A_SIGN))
    return false;
  if (count == 30)
    return values[0] >= 10 && values[0] < FILLER
               ? field_agrees(values, 5, 14)
               : field_agrees(values, 0, 6) && field_agrees(values, 8, 14);
  const uint8_t all[] = {0, 10, 13, 20, 21, (uint8_t)(count - 1), 0, 0};
  return field_agrees(values, 0, 9) && field_agrees(values, 13, 19) &&
         field_agrees(values, 21, 27) && (count == 36 || field_agrees(values, 28, 42)) &&
         agrees(values, all, count - 1);
}

bool inkmote_passes_check(inkmote_check check, const inkmote_char *chars, int32_t count) {
  uint8_t values[INKMOTE_LONGEST_MATCH];
  int32_t kept = 0;
  for (; count-- && kept < INKMOTE_LONGEST_MATCH; chars++)
    if (chars->code_point != ' ' && chars->code_point != '-')
      values[kept++] = value_of(chars->code_point);
  switch (check) {
    case INKMOTE_LUHN: return sums_to_tens(values, kept, true);
    case INKMOTE_EAN:
      return (kept == 8 || (kept >= 12 && kept <= 14) || kept == 18) &&
             sums_to_tens(values, kept, false);
    case INKMOTE_IBAN: return is_iban(values, kept);
    case INKMOTE_ISO_6346: return is_container(values, kept);
    case INKMOTE_PASSPORT: return is_passport_line(values, kept);
    default: return true;
  }
}
