/* The ESP32-C3's instruction set on QEMU's `virt` machine. It runs on no real board. */
#include "../bare_metal/runtime.h"

#define UART ((volatile uint8_t *)0x10000000) /* a 16550 */
#define PLIC_UART_PRIORITY REGISTER(0x0C000000 + 4 * UART_IRQ)
#define PLIC_ENABLE REGISTER(0x0C002000)
#define PLIC_CLAIM REGISTER(0x0C200004)

enum { DATA = 0, INTERRUPT_ENABLE = 1, FIFO_CONTROL = 2, LINE_STATUS = 5 };
enum {
  DATA_READY = 1,
  TX_EMPTY = 1 << 5,
  FIFO_OF_14 = 0xC1,
  UART_IRQ = 10,
  EXTERNAL_INTERRUPTS = 1 << 11
};

uint32_t port_ticks(void) {
  uint32_t instructions;
  __asm__ volatile("csrr %0, minstret" : "=r"(instructions));
  return instructions;
}

uint8_t port_read(void) {
  while (!(UART[LINE_STATUS] & DATA_READY)) {
    __asm__ volatile("wfi");
    PLIC_CLAIM = PLIC_CLAIM;
  }
  return UART[DATA];
}

void port_write(const uint8_t *bytes, size_t count) {
  while (count--) {
    while (!(UART[LINE_STATUS] & TX_EMPTY)) continue;
    UART[DATA] = *bytes++;
  }
}

void reset(void) {
  port_board board = runtime_start("rv32imc");
  board.counts_instructions = true;
  board.camera = &file_camera;
  UART[FIFO_CONTROL] = FIFO_OF_14;
  UART[INTERRUPT_ENABLE] = DATA_READY;
  PLIC_UART_PRIORITY = 1;
  PLIC_ENABLE = 1 << UART_IRQ;
  /* With interrupts off globally, a received byte only ends the sleep in port_read(). */
  __asm__ volatile("csrs mie, %0" : : "r"(EXTERNAL_INTERRUPTS));
  serve_forever(&board);
}

__attribute__((naked, section(".boot"))) void boot(void) { __asm__("la sp, stack_top\n j reset"); }
