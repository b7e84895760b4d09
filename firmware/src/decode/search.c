/* A prefix beam search. Once a frame's choices are used, its record takes the steps that lead from
 * the beam before it to the beam after it. */
#include "search.h"

#include <string.h>

#include "../numbers.h"
#include "pattern.h"

enum { BLANK = 0, CHOICES = 8, BEAM = 12 };
enum { SURE = 1 << 30, NEGLIGIBLE = SURE >> 20 };
/* Before looking, ink is taken to be so many times likelier to match than not. So a look-alike of
 * what was asked for passes, as O does for 0, and other text does not. */
enum { PRIOR_ODDS = 50, LEAST_SUPPORT = SURE / 400 };

typedef struct {
  uint16_t class, chance;
} choice;

typedef struct {
  uint16_t added; /* a class, or BLANK for none */
  uint16_t from;
} step;

typedef char both_fit_a_record
    [sizeof(inkmote_ranking) + BEAM * sizeof(step) <= INKMOTE_DECODE_BYTES && CHOICES <= BEAM ? 1
                                                                                              : -1];

typedef struct {
  uint64_t state;
  uint32_t hash;                /* of its text */
  uint32_t after_blank, in_run; /* the chances of the paths that end so */
  uint32_t step_chance;         /* of the likeliest way to it, which is `way` */
  step way;
  uint16_t last_class, length;
} prefix;

typedef struct {
  prefix items[BEAM];
  int32_t count;
} beam;

static void *behind_ranking(void *record) { return (inkmote_ranking *)record + 1; }
static uint32_t chance_of(const prefix *text) { return text->after_blank + text->in_run; }
static uint32_t part_of(uint32_t chance, uint16_t share) {
  return (uint32_t)((uint64_t)chance * share >> 16);
}

void inkmote_list_choices(const inkmote_decoder *decoder, const int8_t *logits,
                          const uint16_t *odds, uint32_t total, void *record) {
  choice listed[CHOICES] = {{0, 0}};
  for (int32_t class = 0; class < decoder->classes; class++) {
    if (!odds[-logits[class]] || (class != BLANK && !inkmote_is_allowed(decoder, class))) continue;
    choice next = {(uint16_t)class,
                   (uint16_t)((uint32_t)odds[-logits[class]] * INKMOTE_CERTAIN / total)};
    for (choice *place = listed; place < listed + CHOICES; place++)
      if (next.chance > place->chance) {
        choice held = *place;
        *place = next;
        next = held;
      }
  }
  memcpy(behind_ranking(record), listed, sizeof listed);
}

static void add(beam *next, prefix text) {
  prefix *place = next->items, *end = place + next->count, *weakest = place;
  text.step_chance = chance_of(&text);
  if (text.step_chance < NEGLIGIBLE) return;
  for (; place < end && place->hash != text.hash; place++)
    if (chance_of(place) < chance_of(weakest)) weakest = place;
  if (place < end) {
    place->after_blank += text.after_blank;
    place->in_run += text.in_run;
    if (text.step_chance > place->step_chance)
      place->way = text.way, place->step_chance = text.step_chance;
  } else if (next->count < BEAM) {
    next->items[next->count++] = text;
  } else if (text.step_chance > chance_of(weakest)) {
    *weakest = text;
  }
}

static void stay(const prefix *text, uint16_t slot, const choice *choices, beam *next) {
  prefix same = *text;
  same.after_blank = same.in_run = 0;
  same.way = (step){BLANK, slot};
  for (const choice *each = choices; each < choices + CHOICES && each->chance; each++)
    if (each->class == BLANK)
      same.after_blank = part_of(chance_of(text), each->chance);
    else if (each->class == text->last_class)
      same.in_run = part_of(text->in_run, each->chance);
  add(next, same);
}

static void extend(const inkmote_decoder *decoder, const beam *now, choice chosen, beam *next) {
  uint64_t positions = inkmote_positions_of(decoder->pattern, decoder->alphabet[chosen.class]);
  for (uint16_t slot = 0; slot < now->count; slot++) {
    const prefix *text = now->items + slot;
    uint32_t chance = part_of(
        chosen.class == text->last_class ? text->after_blank : chance_of(text), chosen.chance);
    if (chance < NEGLIGIBLE || text->length == INKMOTE_LONGEST_MATCH) continue;
    uint64_t state = positions & inkmote_next_positions(decoder->pattern, text->state);
    if (state)
      add(next, (prefix){state,
                         (text->hash ^ chosen.class) * 0x9E3779B1u + 1,
                         0,
                         chance,
                         0,
                         {chosen.class, slot},
                         chosen.class,
                         (uint16_t)(text->length + 1)});
  }
}

static void advance(const inkmote_decoder *decoder, void *record, beam *now) {
  choice choices[CHOICES];
  step steps[BEAM] = {{0, 0}};
  beam next = {.count = 0};
  memcpy(choices, behind_ranking(record), sizeof choices);
  for (uint16_t slot = 0; slot < now->count; slot++) stay(now->items + slot, slot, choices, &next);
  for (const choice *each = choices; each < choices + CHOICES && each->chance; each++)
    if (each->class != BLANK) extend(decoder, now, *each, &next);
  for (int32_t slot = 0; slot < next.count; slot++) steps[slot] = next.items[slot].way;
  memcpy(behind_ranking(record), steps, sizeof steps);
  *now = next;
}

/* Walks back to the last character before `frame`. False at the start of the text. */
static bool step_back(const inkmote_rankings *rankings, int32_t *frame, step *way) {
  while (--*frame >= rankings->first) {
    memcpy(way, (step *)behind_ranking(inkmote_record_at(rankings, *frame)) + way->from,
           sizeof *way);
    if (way->added != BLANK) return true;
  }
  return false;
}

int32_t inkmote_search(const inkmote_decoder *decoder, const inkmote_rankings *rankings,
                       inkmote_char *chars, uint16_t *confidence) {
  beam now = {{{.after_blank = SURE}}, 1};
  for (int32_t frame = rankings->first; frame < rankings->end && now.count; frame++)
    advance(decoder, inkmote_record_at(rankings, frame), &now);
  uint32_t support = 0, most = 0;
  uint16_t best = 0;
  for (uint16_t slot = 0; slot < now.count; slot++) {
    uint32_t chance =
        now.items[slot].state & decoder->pattern->last ? chance_of(now.items + slot) : 0;
    support += chance;
    if (chance > most) most = chance, best = slot;
  }
  *confidence = 0;
  if (support < LEAST_SUPPORT) return 0;
  int32_t whole = (int32_t)(support + (SURE - support) / PRIOR_ODDS),
          count = now.items[best].length;
  /* A character's confidence is that of all the matches which have it, counted from the end. */
  for (int32_t turn = 0; turn < now.count; turn++) {
    step way = {BLANK, (uint16_t)((best + turn) % now.count)};
    const prefix *text = now.items + way.from;
    if (!(text->state & decoder->pattern->last)) continue;
    uint16_t share = (uint16_t)scaled((int32_t)chance_of(text), INKMOTE_CERTAIN, whole);
    if (!turn) *confidence = share;
    for (int32_t index = count, frame = rankings->end;
         index-- && step_back(rankings, &frame, &way);) {
      if (!turn) chars[index] = (inkmote_char){decoder->alphabet[way.added], 0, (uint16_t)frame};
      if (chars[index].code_point == decoder->alphabet[way.added]) chars[index].confidence += share;
    }
  }
  if (inkmote_passes_check((inkmote_check)decoder->pattern->check, chars, count)) return count;
  *confidence = 0;
  return 0;
}
