/* Usage: fuzz_library MODEL ROUNDS. Changes the image's numbers and repairs its checksum, then
 * reads random pixels with whatever the loader accepts. Prints how many it accepted. */
#include <string.h>

#include "crc32.h"
#include "network/image.h"
#include "random.h"

static void read_random_image(inkmote_reader *reader) {
  int32_t width = 1 + (int32_t)below(1u << below(10)), height = 1 + (int32_t)below(1u << below(8));
  inkmote_format format = (inkmote_format)below(4);
  int32_t stride = width * (format == INKMOTE_GREY ? 1 : 2);
  uint8_t *pixels = malloc((size_t)(stride * height));
  uint32_t sparseness = 1u << below(12), band = 1 + below(1 + (uint32_t)height / (1 + below(9))),
           top = below((uint32_t)height);
  for (int32_t at = 0; at < stride * height; at++)
    pixels[at] = ((uint32_t)(at / stride) + top) % (2 * band) < band && !below(sparseness)
                     ? (uint8_t)below(256)
                     : 255;
  inkmote_result result;
  inkmote_status status =
      inkmote_read(reader, &(inkmote_image){pixels, width, height, stride, format}, &result);
  if (status != INKMOTE_OK && status != INKMOTE_TOO_WIDE && status != INKMOTE_SEVERAL_LINES &&
      status != INKMOTE_NO_MEMORY)
    abort();
  if (strlen(result.text) < (size_t)result.char_count) abort();
  inkmote_image image = {pixels, width, height, stride, format};
  inkmote_point corners[4];
  for (int32_t corner = 0; corner < 4; corner++)
    corners[corner] = (inkmote_point){
        below(30) ? (corner % 3 ? width : 0) + (int32_t)below(41) - 20 : (int32_t)awkward(),
        (corner > 1 ? height : 0) + (int32_t)below(41) - 20};
  inkmote_read_region(reader, &image, corners, &result);
  inkmote_page page;
  inkmote_read_page(reader, &image, below(2) ? corners : NULL, &page);
  if (strlen(page.result.text) < (size_t)page.result.char_count) abort();
  inkmote_line lines[3];
  int32_t count;
  inkmote_find_lines(reader, &image, lines, 3, &count);
  for (int32_t index = 0; index < count && index < 3; index++) {
    if (!below(4)) lines[index].band.top[below(3)].x = (int32_t)awkward();
    inkmote_read_line(reader, &image, &lines[index], &result);
  }
  free(pixels);
}

/* Wide and low, so that it takes several windows, and ever shorter ones as its text grows. */
static void read_long_line(inkmote_reader *reader) {
  static uint8_t pixels[4 * 3000];
  int32_t width = 1 + (int32_t)below(3000);
  for (int32_t at = 0; at < 4 * width; at++) pixels[at] = (uint8_t)below(256);
  inkmote_result result;
  inkmote_status status =
      inkmote_read(reader, &(inkmote_image){pixels, width, 4, width, INKMOTE_GREY}, &result);
  if (status != INKMOTE_OK && status != INKMOTE_TOO_WIDE) abort();
  if (status && reader->placement.columns <= inkmote_max_columns(reader)) abort();
}

int main(int argc, char **argv) {
  size_t bytes;
  uint8_t *original = load_file(argv[1], &bytes), *model = load_file(argv[1], &bytes);
  inkmote_contents contents;
  if (inkmote_open_image(original, bytes, &contents)) abort();
  int accepted = 0;
  for (int round = argc > 2 ? atoi(argv[2]) : 0; round > 0; round--) {
    memcpy(model, original, bytes);
    for (uint32_t changes = below(4); changes > 0; changes--) {
      const inkmote_model *network = below(2) ? contents.reader : contents.finder;
      uint32_t base = (uint32_t)((const uint8_t *)network - original);
      uint32_t starts[] = {0, base, base + network->layers, base + network->alphabet, 0};
      uint32_t spans[] = {96, sizeof *network, network->graphs - network->layers, 64,
                          (uint32_t)bytes};
      uint32_t area = below(5), *word = (uint32_t *)model + (starts[area] + below(spans[area])) / 4;
      *word = below(2) ? awkward() : *word + below(9) - 4;
    }
    inkmote_seal *seal = (inkmote_seal *)model;
    if (seal->bytes >= sizeof *seal && seal->bytes <= bytes)
      seal->checksum = inkmote_crc32(0, seal + 1, seal->bytes - sizeof *seal);
    size_t memory_bytes =
        inkmote_memory_bytes(model, bytes, &inkmote_native, (int32_t)below(1u << below(13)));
    if (memory_bytes == 0) continue;
    accepted++;
    memory_bytes += below(3) ? 0 : inkmote_page_bytes(300, 200);
    uint32_t misalignment = below(16);
    uint8_t *memory = malloc(memory_bytes + misalignment);
    inkmote_reader reader;
    if (inkmote_init(&reader, model, bytes, &inkmote_native, memory + misalignment, memory_bytes))
      abort();
    inkmote_self_test(&reader);
    read_random_image(&reader);
    if (!below(10)) read_long_line(&reader);
    free(memory);
  }
  printf("%d\n", accepted);
  free(original);
  free(model);
}
