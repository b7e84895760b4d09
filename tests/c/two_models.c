/* Two exports, named `words` and `Digits`, in one program and on one memory. */
#include <stdio.h>

#include "Digits_fields.h"
#include "words.h"

static uint8_t memory[INKMOTE_LARGER(WORDS_MEMORY(100), DIGITS_MEMORY_PAGE(64, 64))];

int main(void) {
  inkmote_reader words, digits;
  if (inkmote_init(&words, words_image, WORDS_BYTES, &inkmote_native, memory, sizeof memory) ||
      inkmote_init(&digits, Digits_image, DIGITS_BYTES, &inkmote_native, memory, sizeof memory) ||
      inkmote_self_test(&words) || inkmote_self_test(&digits))
    return 1;
  printf("%08x %08x %s\n", inkmote_describe(&words).checksum, inkmote_describe(&digits).checksum,
         Digits_fields.fields[DIGITS_FIELD_COUNT - 1].name);
}
