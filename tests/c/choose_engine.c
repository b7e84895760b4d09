/* Usage: choose_engine MODEL ENGINE... Prints the engine that the server keeps, and its self-test.
 * An engine is the native one, but "slow", "wrong" or "huge" if its name says so. */
#include <string.h>

#include "network/engine.h"
#include "random.h"
#include "server.h"

static uint32_t clock_ticks = UINT32_MAX - 5; /* it wraps */

void port_write(const uint8_t *bytes, size_t count) { (void)bytes, (void)count; }
uint32_t port_ticks(void) { return clock_ticks; }
void port_yield(void) {}
uint32_t port_other_ram(void) { return 0; }

static bool classify(const inkmote_reader *reader, const int8_t *frames, int32_t count,
                     int8_t *logits) {
  bool done = inkmote_native.classify(reader, frames, count, logits);
  clock_ticks += strstr(reader->engine->name, "slow") ? 3 : 2;
  if (strstr(reader->engine->name, "wrong")) logits[0] ^= 1;
  return done;
}

static size_t huge(const inkmote_model *model) { return inkmote_native.memory_bytes(model) << 12; }

int main(int count, char **arguments) {
  static uint8_t memory[100000];
  static inkmote_engine engines[4];
  static const inkmote_engine *list[5];
  static void *image;
  static server board;
  for (int index = 0; index < count - 2; index++) {
    engines[index] = inkmote_native;
    engines[index].name = arguments[index + 2];
    engines[index].classify = classify;
    if (strstr(engines[index].name, "huge")) engines[index].memory_bytes = huge;
    list[index] = engines + index;
  }
  size_t bytes;
  image = load_file(arguments[1], &bytes);
  port_board port = {.memory = memory, .memory_bytes = sizeof memory};
  server_init(&board, &port, image, bytes, list);
  printf("%s %d\n", inkmote_describe(&board.reader).engine, board.self_test);
  free(image);
}
