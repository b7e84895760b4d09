/* The ESP32-C3's instruction set on QEMU's `virt` machine. It runs on no real board. */
#define UART ((volatile uint8_t *)0x10000000)
#include "../bare_metal/uart_16550.h"

#define PLIC_UART_PRIORITY REGISTER(0x0C000000 + 4 * UART_IRQ)
#define PLIC_ENABLE REGISTER(0x0C002000)
#define PLIC_CLAIM REGISTER(0x0C200004)

enum { UART_IRQ = 10, EXTERNAL_INTERRUPTS = 1 << 11 };

uint32_t port_ticks(void) {
  uint32_t instructions;
  __asm__ volatile("csrr %0, minstret" : "=r"(instructions));
  return instructions;
}

static void sleep_until_interrupt(void) {
  __asm__ volatile("wfi");
  PLIC_CLAIM = PLIC_CLAIM;
}

void reset(void) {
  port_board board = runtime_start("rv32imc");
  board.counts_instructions = true;
  board.camera = &file_camera;
  start_uart();
  PLIC_UART_PRIORITY = 1;
  PLIC_ENABLE = 1 << UART_IRQ;
  /* With interrupts off globally, a received byte only ends the sleep in port_read(). */
  __asm__ volatile("csrs mie, %0" : : "r"(EXTERNAL_INTERRUPTS));
  serve_forever(&board);
}

__attribute__((naked, section(".boot"))) void boot(void) { __asm__("la sp, stack_top\n j reset"); }
