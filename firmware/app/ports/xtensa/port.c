/* The instructions that all Xtensa cores share, on QEMU's `lx60-nommu`. It runs on no real board.
 * The compiler is the ESP8266's, so it uses none of the ESP32's loops, divides or register windows.
 */
#define UART ((volatile uint32_t *)0x9D050020)
#include "../bare_metal/uart_16550.h"

enum { UART_IRQ_BIT = 1 };
enum { INSTRUCTIONS_A_TICK = 25 }; /* the core counts at 40 MHz, and -icount runs it at 1 GHz */

uint32_t port_ticks(void) {
  uint32_t ticks;
  __asm__ volatile("rsr.ccount %0" : "=r"(ticks));
  return ticks * INSTRUCTIONS_A_TICK;
}

static void sleep_until_interrupt(void) {
  __asm__ volatile("rsil a2, 1\n wsr.intenable %0\n waiti 0"
                   :
                   : "r"(UART_IRQ_BIT)
                   : "a2", "memory");
}

void reset(void) {
  port_board board = runtime_start("xtensa");
  board.counts_instructions = true;
  board.camera = &file_camera;
  start_uart();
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
