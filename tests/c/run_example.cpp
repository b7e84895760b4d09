// Runs the read_buffer sketch on the host, and checks the exported header's sizes.
#include "arduino.h"
#include "read_buffer/read_buffer.ino"

int main() {
  setup();
  for (int32_t columns = 0; columns < 3000; columns += 37) {
    size_t asked =
        inkmote_memory_bytes(inkmote_model_image, INKMOTE_MODEL_BYTES, &inkmote_native, columns);
    if (asked != static_cast<size_t>(INKMOTE_MODEL_MEMORY(columns))) return 1;
  }
  if (inkmote_max_columns(&reader) != 400) return 2;
  return inkmote_init(&reader, inkmote_model_image, INKMOTE_MODEL_BYTES, &inkmote_native, memory,
                      INKMOTE_MODEL_MEMORY(0) - 1) != INKMOTE_NO_MEMORY;
}
