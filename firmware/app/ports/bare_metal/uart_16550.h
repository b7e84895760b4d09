/* port_read() and port_write() on a 16550. The port that includes this first defines UART, a
 * pointer to its registers. */
#ifndef INKMOTE_UART_16550_H
#define INKMOTE_UART_16550_H

#include "runtime.h"

enum { DATA = 0, INTERRUPT_ENABLE = 1, FIFO_CONTROL = 2, LINE_STATUS = 5 };
enum { DATA_READY = 1, TX_EMPTY = 1 << 5, FIFO_OF_14 = 0xC1 };

static void sleep_until_interrupt(void); /* the port's */

static void start_uart(void) {
  UART[FIFO_CONTROL] = FIFO_OF_14;
  UART[INTERRUPT_ENABLE] = DATA_READY;
}

uint8_t port_read(void) {
  while (!(UART[LINE_STATUS] & DATA_READY)) sleep_until_interrupt();
  return (uint8_t)UART[DATA];
}

void port_write(const uint8_t *bytes, size_t count) {
  while (count--) {
    while (!(UART[LINE_STATUS] & TX_EMPTY)) continue;
    UART[DATA] = *bytes++;
  }
}

#endif
