/* The instructions that all Xtensa cores share, on QEMU's `lx60-nommu`. It runs on no real board.
 * The compiler is the ESP8266's, so it uses none of the ESP32's loops, divides or register windows.
 */
#include "../bare_metal/runtime.h"

#define UART ((volatile uint32_t *)0x9D050020) /* a 16550 */

enum { DATA = 0, INTERRUPT_ENABLE = 1, FIFO_CONTROL = 2, LINE_STATUS = 5 };
enum { DATA_READY = 1, TX_EMPTY = 1 << 5, FIFO_OF_14 = 0xC1, UART_IRQ_BIT = 1 };
enum { INSTRUCTIONS_A_TICK = 25 }; /* the core counts at 40 MHz, and -icount runs it at 1 GHz */

uint32_t port_ticks(void) {
  uint32_t ticks;
  __asm__ volatile("rsr.ccount %0" : "=r"(ticks));
  return ticks * INSTRUCTIONS_A_TICK;
}

uint8_t port_read(void) {
  while (!(UART[LINE_STATUS] & DATA_READY))
    __asm__ volatile("rsil a2, 1\n wsr.intenable %0\n waiti 0"
                     :
                     : "r"(UART_IRQ_BIT)
                     : "a2", "memory");
  return (uint8_t)UART[DATA];
}

void port_write(const uint8_t *bytes, size_t count) {
  while (count--) {
    while (!(UART[LINE_STATUS] & TX_EMPTY)) continue;
    UART[DATA] = *bytes++;
  }
}

void reset(void) {
  port_board board = runtime_start("xtensa");
  board.counts_instructions = true;
  board.camera = &file_camera;
  UART[FIFO_CONTROL] = FIFO_OF_14;
  UART[INTERRUPT_ENABLE] = DATA_READY;
  serve_forever(&board);
}

/* The vectors, with the start between them. A received byte only ends the sleep in port_read(): its
 * handler switches the interrupt off again. */
__asm__(
    ".pushsection .boot, \"ax\"\n"
    "vectors: .literal_position\n"
    ".global boot\n"
    "boot: movi a1, stack_top\n movi a2, vectors\n wsr.vecbase a2\n"
    "  movi a2, 1\n wsr.ps a2\n rsync\n call0 reset\n"
    ".org 0x300\n"
    "  movi a2, 0\n wsr.intenable a2\n rfe\n"
    ".popsection");
