#include "number.h"

enum { MOST_WHOLE_DIGITS = 12, MOST_DIGITS = INKMOTE_VALUE_BYTES - INKMOTE_MAX_DECIMALS - 4 };

static int64_t power_of_ten(int32_t exponent) {
  int64_t power = 1;
  while (exponent--) power *= 10;
  return power;
}

bool inkmote_parse_number(const char *text, int32_t decimals, char *decimal,
                          inkmote_number *number) {
  bool negative = *text == '-', has_comma = false;
  char digits[INKMOTE_VALUE_BYTES];
  int32_t count = 0, point = -1;
  *number = (inkmote_number){.fits = false};
  for (text += negative || *text == '+'; *text; text++)
    if (*text >= '0' && *text <= '9' && count < MOST_DIGITS)
      digits[count++] = *text;
    else if ((*text == '.' || *text == ',') && point < 0)
      point = count, has_comma = *text == ',';
    else if (*text != ' ' || decimals < 0) /* only a declared number may have gaps, as wheels do */
      return false;
  int32_t written = point < 0 ? decimals : count - point;
  /* Undeclared, 1,234 may be a thousand or one. */
  if (!count || point == count || (decimals < 0 ? has_comma && written == 3 : written != decimals))
    return false;
  decimals = written < 0 ? 0 : written;
  int32_t whole = count - decimals, first = 0;
  while (first < whole && digits[first] == '0') first++;
  if (negative) *decimal++ = '-';
  if (first >= whole) *decimal++ = '0';
  for (int32_t at = whole < 0 ? whole : first; at < count; at++) {
    if (at == whole) *decimal++ = '.';
    *decimal++ = at < 0 ? '0' : digits[at];
  }
  *decimal = '\0';
  if (whole > MOST_WHOLE_DIGITS || decimals > INKMOTE_MAX_DECIMALS) return true;
  int64_t steps = 0, last_digit = power_of_ten(INKMOTE_MAX_DECIMALS - decimals);
  for (int32_t at = 0; at < count; at++) steps = steps * 10 + digits[at] - '0';
  *number = (inkmote_number){true, (negative ? -steps : steps) * last_digit, last_digit,
                             last_digit * power_of_ten(count)};
  return true;
}
