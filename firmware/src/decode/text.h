/* Characters as text. */
#ifndef INKMOTE_TEXT_H
#define INKMOTE_TEXT_H

#include "../inkmote.h"

#define INKMOTE_LONGEST_UTF8 4

size_t inkmote_put_utf8(uint32_t code_point, char *out);

/* Writes UTF-8 and a NUL. Returns the byte after that, or NULL if it would pass `limit`. */
char *inkmote_write_text(const inkmote_char *chars, int32_t count, char *text, const void *limit);

/* Numbers run left to right even in right-to-left text, so a mirror shows them backwards. This
 * turns each round, from frame order to logical order or back. */
void inkmote_turn_numbers(inkmote_char *chars, int32_t count);

bool inkmote_is_digit(uint32_t code_point);

/* The chance that both are right. */
uint16_t inkmote_both(uint32_t chance, uint32_t other);

uint16_t inkmote_calibrate(const inkmote_tuning *tuning, uint16_t chance);

#endif
