/* Stands in for the server, and answers a byte by loading a word from an odd address. */
#include "port.h"

void serve_forever(const port_board *board) {
  const volatile uint32_t *volatile place = (const void *)(board->memory + 1);
  for (;;) {
    port_read();
    (void)*place;
    port_write((const uint8_t *)"loaded\n", 7);
  }
}
