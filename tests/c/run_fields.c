/* Reads the exported fields in each 640x480 frame of standard input, as a board would that sleeps
 * between frames and keeps nothing but the states. */
#include <stdio.h>

#include "inkmote_model_fields.h"

enum { WIDTH = 640, HEIGHT = 480 };

int main(void) {
  static uint8_t pixels[WIDTH * HEIGHT], memory[INKMOTE_MODEL_MEMORY_PAGE(WIDTH, HEIGHT)];
  static inkmote_field_state states[INKMOTE_MODEL_FIELD_COUNT];
  inkmote_image frame = {pixels, WIDTH, HEIGHT, WIDTH, INKMOTE_GREY};
  for (uint32_t seconds = 0; fread(pixels, sizeof pixels, 1, stdin); seconds += 60) {
    inkmote_reader reader;
    inkmote_value values[INKMOTE_MODEL_FIELD_COUNT];
    if (inkmote_init(&reader, inkmote_model_image, sizeof inkmote_model_image, &inkmote_native,
                     memory, sizeof memory) ||
        inkmote_read_fields(&reader, &frame, &inkmote_model_fields, seconds, states, values))
      return 1;
    printf("%s: %s %s\n", inkmote_model_fields.fields[0].name, values[0].value,
           inkmote_status_name(values[0].status));
  }
}
