/* Regular expressions as Glushkov automata: one state for each character that the pattern takes. */
#include "pattern.h"

#include <string.h>

enum { DEEPEST = 8, ENDLESS = -1 };

typedef struct {
  uint64_t first, last;
  bool may_be_empty;
} fragment;

typedef struct {
  const uint8_t *at;
  inkmote_pattern *pattern;
  int32_t depth;
  inkmote_status status;
} parser;

static const fragment nothing = {0, 0, true};

static fragment fail(parser *self, inkmote_status status) {
  if (self->status == INKMOTE_OK) self->status = status;
  return nothing;
}

static bool take(parser *self, char sign) {
  bool found = self->status == INKMOTE_OK && *self->at == (uint8_t)sign;
  self->at += found;
  return found;
}

static bool is_among(uint8_t sign, const char *signs) { return sign && strchr(signs, sign); }

static void link_up(parser *self, uint64_t from, uint64_t to) {
  for (uint64_t *follow = self->pattern->follow; from; from >>= 1, follow++)
    if (from & 1) *follow |= to;
}

static fragment join(parser *self, fragment a, fragment b) {
  link_up(self, a.last, b.first);
  return (fragment){a.first | (a.may_be_empty ? b.first : 0),
                    b.last | (b.may_be_empty ? a.last : 0), a.may_be_empty && b.may_be_empty};
}

static void add_range(parser *self, uint32_t low, uint32_t high, uint64_t position) {
  inkmote_pattern *pattern = self->pattern;
  inkmote_range *range = pattern->ranges, *end = range + pattern->range_count;
  while (range < end && (range->low != low || range->high != high)) range++;
  if (low > high || range == pattern->ranges + INKMOTE_PATTERN_RANGES) {
    fail(self, low > high ? INKMOTE_BAD_PATTERN : INKMOTE_PATTERN_TOO_LARGE);
    return;
  }
  pattern->range_count += range == end;
  *range = (inkmote_range){range->positions | position, low, high};
}

/* \d, \w or \s */
static bool take_shorthand(parser *self, uint64_t position) {
  if (self->at[0] != '\\' || !is_among(self->at[1], "dws")) return false;
  const char *ends = self->at[1] == 'd' ? "09" : self->at[1] == 'w' ? "09AZaz__" : "  ";
  for (; *ends; ends += 2) add_range(self, (uint8_t)ends[0], (uint8_t)ends[1], position);
  self->at += 2;
  return true;
}

static uint32_t take_literal(parser *self) {
  bool escaped = take(self, '\\');
  uint32_t lead = *self->at, letter = (lead | 32) - 'a';
  if (!lead || (escaped && (letter < 26 || lead - '0' < 10)) || lead >> 6 == 2 || lead > 0xF4) {
    fail(self, INKMOTE_BAD_PATTERN);
    return 0;
  }
  int32_t more = (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
  uint32_t code_point = more ? lead & 63u >> more : lead;
  for (self->at++; more && *self->at >> 6 == 2; more--)
    code_point = code_point << 6 | (*self->at++ & 63);
  if (more) fail(self, INKMOTE_BAD_PATTERN);
  return code_point;
}

static void take_class(parser *self, uint64_t position) {
  if (take(self, '^')) self->pattern->negated |= position;
  do {
    if (self->at[0] == '[' && self->at[1] == ':') fail(self, INKMOTE_BAD_PATTERN);
    if (take_shorthand(self, position)) continue;
    uint32_t low = take_literal(self);
    bool is_range = self->at[0] == '-' && self->at[1] != ']' && take(self, '-');
    add_range(self, low, is_range ? take_literal(self) : low, position);
  } while (self->status == INKMOTE_OK && !take(self, ']'));
}

static fragment take_alternatives(parser *self);

static fragment take_group(parser *self) {
  if (take(self, '?') && !take(self, ':')) return fail(self, INKMOTE_BAD_PATTERN);
  if (++self->depth > DEEPEST) return fail(self, INKMOTE_PATTERN_TOO_LARGE);
  fragment inside = take_alternatives(self);
  self->depth--;
  return inside.first && take(self, ')') ? inside : fail(self, INKMOTE_BAD_PATTERN);
}

static fragment take_atom(parser *self) {
  if (take(self, '(')) return take_group(self);
  if (is_among(*self->at, "*+?{^$")) return fail(self, INKMOTE_BAD_PATTERN);
  if (self->pattern->position_count == INKMOTE_PATTERN_POSITIONS)
    return fail(self, INKMOTE_PATTERN_TOO_LARGE);
  uint64_t position = (uint64_t)1 << self->pattern->position_count++;
  if (take(self, '[')) {
    take_class(self, position);
  } else if (take(self, '.')) {
    self->pattern->negated |= position;
  } else if (!take_shorthand(self, position)) {
    uint32_t code_point = take_literal(self);
    add_range(self, code_point, code_point, position);
  }
  return (fragment){position, position, false};
}

static int32_t take_number(parser *self, int32_t otherwise) {
  if (!is_among(*self->at, "0123456789")) return otherwise;
  int32_t number = 0;
  for (; is_among(*self->at, "0123456789"); self->at++)
    if (number <= INKMOTE_PATTERN_POSITIONS) number = number * 10 + *self->at - '0';
  return number;
}

/* Each further copy of the atom is made by parsing it again. */
static fragment take_repeat(parser *self) {
  const uint8_t *start = self->at;
  fragment copy = take_atom(self), whole = nothing;
  int32_t least = 1, most = 1;
  if (take(self, '?')) {
    least = 0;
  } else if (take(self, '*')) {
    least = 0, most = ENDLESS;
  } else if (take(self, '+')) {
    most = ENDLESS;
  } else if (take(self, '{')) {
    least = take_number(self, 0);
    most = take(self, ',') ? take_number(self, ENDLESS) : least;
    if (!most || (most != ENDLESS && most < least) || !take(self, '}'))
      return fail(self, INKMOTE_BAD_PATTERN);
  }
  const uint8_t *end = self->at;
  int32_t copies = most != ENDLESS ? most : least ? least : 1;
  for (int32_t made = 1; self->status == INKMOTE_OK; made++) {
    if (made == copies && most == ENDLESS) link_up(self, copy.last, copy.first);
    copy.may_be_empty |= made > least;
    whole = join(self, whole, copy);
    self->at = made == copies ? end : start;
    if (made == copies) break;
    copy = take_atom(self);
  }
  return whole;
}

/* The whole text must match in any case, so anchors may stand at the ends and change nothing. */
static fragment take_alternatives(parser *self) {
  fragment any = {0, 0, false};
  do {
    fragment sequence = nothing;
    if (!self->depth) take(self, '^');
    while (self->status == INKMOTE_OK && *self->at && !is_among(*self->at, "|)")) {
      bool ends = !self->depth && self->at[0] == '$' && (!self->at[1] || self->at[1] == '|');
      if (!ends || !take(self, '$')) sequence = join(self, sequence, take_repeat(self));
    }
    any = (fragment){any.first | sequence.first, any.last | sequence.last,
                     any.may_be_empty || sequence.may_be_empty};
  } while (take(self, '|'));
  return any;
}

inkmote_status inkmote_compile_pattern(inkmote_pattern *pattern, const char *expression,
                                       inkmote_check check) {
  memset(pattern, 0, sizeof *pattern);
  if ((unsigned)check > INKMOTE_PASSPORT) return INKMOTE_BAD_PATTERN;
  if (!expression) expression = inkmote_usual_pattern(check);
  parser self = {(const uint8_t *)expression, pattern, 0, INKMOTE_OK};
  fragment whole = take_alternatives(&self);
  if (*self.at || !whole.first) fail(&self, INKMOTE_BAD_PATTERN);
  pattern->parsed_bytes = (int32_t)(self.at - (const uint8_t *)expression);
  if (self.status != INKMOTE_OK) return self.status;
  pattern->first = whole.first;
  pattern->last = whole.last;
  pattern->check = check;
  return INKMOTE_OK;
}

uint64_t inkmote_positions_of(const inkmote_pattern *pattern, uint32_t code_point) {
  uint64_t positions = 0;
  for (const inkmote_range *range = pattern->ranges; range < pattern->ranges + pattern->range_count;
       range++)
    if (code_point >= range->low && code_point <= range->high) positions |= range->positions;
  return positions ^ pattern->negated;
}

uint64_t inkmote_next_positions(const inkmote_pattern *pattern, uint64_t state) {
  uint64_t next = state ? 0 : pattern->first;
  for (const uint64_t *follow = pattern->follow; state; state >>= 1, follow++)
    if (state & 1) next |= *follow;
  return next;
}
