#include "crc32.h"

#define BIT(c) ((c) >> 1 ^ ((c) & 1 ? 0xEDB88320u : 0))
#define NIBBLE(c) BIT(BIT(BIT(BIT(c##u))))

static const uint32_t nibbles[16] = {
    NIBBLE(0), NIBBLE(1), NIBBLE(2),  NIBBLE(3),  NIBBLE(4),  NIBBLE(5),  NIBBLE(6),  NIBBLE(7),
    NIBBLE(8), NIBBLE(9), NIBBLE(10), NIBBLE(11), NIBBLE(12), NIBBLE(13), NIBBLE(14), NIBBLE(15),
};

uint32_t inkmote_crc32(uint32_t crc, const void *data, size_t bytes) {
  crc = ~crc;
  for (const uint8_t *byte = data; bytes--; byte++) {
    crc ^= *byte;
    crc = crc >> 4 ^ nibbles[crc & 15];
    crc = crc >> 4 ^ nibbles[crc & 15];
  }
  return ~crc;
}
