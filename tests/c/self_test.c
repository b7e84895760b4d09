/* Runs the self-test of each model image that is named. */
#include "inkmote.h"
#include "network/engine.h"
#include "random.h"

int main(int count, char **paths) {
  for (int index = 1; index < count; index++) {
    size_t image_bytes;
    void *image = load_file(paths[index], &image_bytes);
    size_t bytes = inkmote_memory_bytes(image, image_bytes, &inkmote_native, 0);
    void *memory = malloc(bytes);
    inkmote_reader reader;
    inkmote_status status =
        inkmote_init(&reader, image, image_bytes, &inkmote_native, memory, bytes);
    if (status == INKMOTE_OK) status = inkmote_self_test(&reader);
    printf("%s: %s\n", inkmote_native.name, status == INKMOTE_OK ? "ok" : "failed");
    free(memory);
    free(image);
  }
  return 0;
}
