/* Usage: fuzz_server MODEL ROUNDS. Sends transfers that are nearly right, with sound and with
 * damaged frames. Prints how many lines were read to the end. */
#include <string.h>

#include "network/model.h"
#include "random.h"
#include "server.h"

enum { MEMORY_BYTES = 24000 };

static uint8_t wire[512];
static size_t wire_bytes;
static server board;

void port_write(const uint8_t *bytes, size_t count) {
  if (count > 256) abort();
  memcpy(wire, bytes, wire_bytes = count);
}
uint32_t port_ticks(void) { return 0; }
void port_yield(void) {}
uint32_t port_other_ram(void) { return 0; }

static bool take(bool lit, bool flipped) { return lit || flipped; }
static size_t copy(uint32_t offset, uint8_t *bytes, size_t count) {
  memset(bytes, 1, offset % (count + 1));
  return offset % (count + 1);
}

static int send(link_type type, const void *payload, size_t bytes) {
  static uint32_t sequence;
  link_message message = {.header = {below(60) ? type : below(256), false, 0, sequence++}};
  memcpy(message.payload, payload, bytes);
  message.payload_bytes = below(60) ? bytes : below(LINK_PAYLOAD + 1);
  if (!below(20)) {
    uint32_t word = awkward();
    memcpy(message.payload + 4 * below(6), &word, sizeof word);
  }
  frame_send(&message);
  uint8_t frame[sizeof wire];
  size_t count = wire_bytes;
  memcpy(frame, wire, count);
  if (!below(40)) frame[below((uint32_t)count)] = (uint8_t)below(256);
  for (uint32_t noise = below(30) ? 0 : below(700); noise > 0; noise--)
    server_take(&board, (uint8_t)(below(200) ? 1 + below(255) : 0));
  for (size_t at = 0; at < count; at++) server_take(&board, frame[at]);
  return board.reply.header.status;
}

static void send_pixels(void) {
  for (int chunks = 0; chunks < 50 && board.job.received < board.job.expected; chunks++) {
    uint8_t chunk[LINK_PAYLOAD];
    size_t bytes = sizeof board.job.received;
    memcpy(chunk, &board.job.received, bytes);
    for (uint32_t left = board.job.expected - board.job.received, count; left && bytes < 200;
         left -= count) {
      count = 1 + below(left < 20 ? left : 20);
      bool repeats = count > 1 && below(2);
      chunk[bytes++] = (uint8_t)(repeats ? 257 - count : count - 1);
      for (uint32_t values = repeats ? 1 : count; values > 0; values--)
        chunk[bytes++] = (uint8_t)below(256);
    }
    send(LINK_DATA, chunk, bytes);
  }
}

int main(int argc, char **argv) {
  size_t bytes;
  inkmote_model *model = load_file(argv[1], &bytes);
  port_board port = {.name = "a name that is longer than the greeting's field",
                     .memory = malloc(MEMORY_BYTES),
                     .memory_bytes = MEMORY_BYTES,
                     .camera = &(port_camera){take, copy}};
  server_init(&board, &port, model, bytes, (const inkmote_engine *[]){&inkmote_native, NULL});
  int completed = 0;
  for (int round = argc > 2 ? atoi(argv[2]) : 0; round > 0; round--) {
    link_begin line = {
        .model_checksum = model->seal.checksum,
        .task = below(3),
        .allow_bytes = below(5) ? 1 : below(4),
        .placement = {(int32_t)awkward(), (int32_t)awkward(), 1 + (int32_t)below(90),
                      (int32_t)below(90)},
        .image_height = (int32_t)below(40),
        .ink = below(3),
        .has_region = !below(4),
        .corners = {{0, 0}, {(int32_t)below(90), 2}, {50, (int32_t)below(40)}, {-3, 20}}};
    send(LINK_HELLO, "", 0);
    send(LINK_BEGIN, &line, sizeof line);
    send_pixels();
    completed += send(LINK_READ, "", 0) == LINK_OK;
    for (uint32_t index = 0; index < 2; index++) send(LINK_LINE, &index, sizeof index);
    uint32_t offset = awkward();
    send(LINK_FETCH, &offset, sizeof offset);
    send(below(2) ? LINK_CAPTURE : LINK_PICTURE, &offset, sizeof offset);
  }
  printf("%d\n", completed);
  free(port.memory);
  free(model);
}
