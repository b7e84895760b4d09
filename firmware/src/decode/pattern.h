/* Running a compiled pattern. A state is the set of its positions that may have taken the last
 * character, a bit for each; before the first character it is 0. */
#ifndef INKMOTE_PATTERN_H
#define INKMOTE_PATTERN_H

#include "../inkmote.h"

uint64_t inkmote_positions_of(const inkmote_pattern *pattern, uint32_t code_point);

/* The positions that may take the next character. */
uint64_t inkmote_next_positions(const inkmote_pattern *pattern, uint64_t state);

/* A pattern that suits the texts of a check. */
const char *inkmote_usual_pattern(inkmote_check check);

bool inkmote_passes_check(inkmote_check check, const inkmote_char *chars, int32_t count);

#endif
