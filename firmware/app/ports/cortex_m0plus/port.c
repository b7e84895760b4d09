/* The RP2040's instruction set on QEMU's `mps2-an385`. That machine's Cortex-M3 is told to trap
 * unaligned access, as a Cortex-M0+ always does. It runs on no real board. */
#define UART_BASE 0x40004000
#define UART_RX_IRQ 0
#define RISING_COUNT REGISTER(0x40028018)
#include "../bare_metal/arm_counter.h"
#include "../bare_metal/cmsdk_uart.h"

#define CCR REGISTER(0xE000ED14)

enum { TRAP_UNALIGNED = 1 << 3 };

void reset(void) {
  CCR |= TRAP_UNALIGNED;
  __asm__ volatile("dsb\n isb" : : : "memory");
  port_board board = runtime_start("cortex_m0plus");
  board.counts_instructions = true;
  board.camera = &file_camera;
  measure_tick();
  start_uart();
  serve_forever(&board);
}

static void fault(void) {
  static const uint8_t words[] = "hard fault\n";
  port_write(words, sizeof words - 1);
  for (;;) __asm__ volatile("wfi");
}

extern uint8_t stack_top[];

__attribute__((section(".boot"), used)) static const struct {
  void *stack;
  void (*reset)(void), (*non_maskable)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, fault, fault};
