#include "image.h"

#include <string.h>

#include "../crc32.h"

static bool check_tuning(const inkmote_tuning *tuning) {
  for (int32_t knot = 0, before = 0; knot < INKMOTE_KNOTS; before = tuning->calibration[knot++])
    if (tuning->calibration[knot] < before || tuning->calibration[knot] > INKMOTE_CERTAIN)
      return false;
  return tuning->band_percent >= 0 && tuning->band_percent <= INKMOTE_MAX_BAND_PERCENT;
}

static bool take_network(const void *start, size_t bytes, inkmote_contents *contents) {
  const inkmote_model *network = start;
  if (!inkmote_check_network(network, bytes)) return false;
  *(network->lstm_layers ? &contents->reader : &contents->finder) = network;
  return true;
}

static bool take_networks(const inkmote_image_header *header, inkmote_contents *contents) {
  uint32_t bytes = header->seal.bytes;
  const inkmote_entry *entry = (const inkmote_entry *)(header + 1);
  if (bytes < sizeof *header || header->networks < 1 || header->networks > INKMOTE_MAX_NETWORKS ||
      bytes - sizeof *header < (size_t)header->networks * sizeof *entry ||
      !check_tuning(&header->tuning))
    return false;
  contents->tuning = header->tuning;
  for (const inkmote_entry *end = entry + header->networks; entry < end; entry++) {
    if (entry->offset % 16 || entry->offset > bytes || entry->bytes > bytes - entry->offset)
      return false;
    bool is_known = !strncmp(entry->name, "reader", sizeof entry->name) ||
                    !strncmp(entry->name, "finder", sizeof entry->name);
    if (is_known && !take_network((const char *)header + entry->offset, entry->bytes, contents))
      return false;
  }
  return true;
}

inkmote_status inkmote_open_image(const void *image, size_t bytes, inkmote_contents *contents) {
  const inkmote_seal *seal = image;
  *contents = (inkmote_contents){0};
  if (!image || (uintptr_t)image % 16 || bytes < sizeof *seal || seal->magic != INKMOTE_MODEL_MAGIC)
    return INKMOTE_BAD_MODEL;
  if (seal->format != INKMOTE_NETWORK_FORMAT && seal->format != INKMOTE_IMAGE_FORMAT)
    return INKMOTE_MODEL_VERSION;
  bool sound = seal->bytes <= bytes && seal->bytes >= sizeof *seal &&
               seal->checksum == inkmote_crc32(0, seal + 1, seal->bytes - sizeof *seal) &&
               (seal->format == INKMOTE_IMAGE_FORMAT ? take_networks(image, contents)
                                                     : take_network(image, bytes, contents));
  contents->checksum = seal->checksum;
  return sound ? INKMOTE_OK : INKMOTE_BAD_MODEL;
}
