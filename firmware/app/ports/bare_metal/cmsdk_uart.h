/* port_read() and port_write() on the UART of Arm's MPS boards. The port that includes this first
 * defines UART_BASE and UART_RX_IRQ. */
#ifndef INKMOTE_CMSDK_UART_H
#define INKMOTE_CMSDK_UART_H

#include "runtime.h"

#define UART_DATA REGISTER(UART_BASE)
#define UART_STATE REGISTER(UART_BASE + 4)
#define UART_CONTROL REGISTER(UART_BASE + 8)
#define UART_CLEAR_INTERRUPT REGISTER(UART_BASE + 12)
#define UART_DIVIDER REGISTER(UART_BASE + 16)
#define NVIC_ENABLE REGISTER(0xE000E100 + UART_RX_IRQ / 32 * 4)
#define NVIC_CLEAR_PENDING REGISTER(0xE000E280 + UART_RX_IRQ / 32 * 4)

enum { TX = 1, RX = 2, RX_INTERRUPT = 8, LEAST_DIVIDER = 16, IRQ_BIT = 1 << UART_RX_IRQ % 32 };

static void start_uart(void) {
  UART_DIVIDER = LEAST_DIVIDER;
  UART_CONTROL = TX | RX | RX_INTERRUPT;
  /* With interrupts masked, a received byte only ends the sleep in port_read(). */
  __asm__ volatile("cpsid i");
  NVIC_ENABLE = IRQ_BIT;
  (void)UART_DATA; /* only a read makes QEMU look for input again */
}

uint8_t port_read(void) {
  while (!(UART_STATE & RX)) {
    __asm__ volatile("wfi");
    UART_CLEAR_INTERRUPT = RX;
    NVIC_CLEAR_PENDING = IRQ_BIT;
  }
  return (uint8_t)UART_DATA;
}

void port_write(const uint8_t *bytes, size_t count) {
  while (count--) {
    while (UART_STATE & TX) continue;
    UART_DATA = *bytes++;
  }
}

#endif
