/* A Cortex-M55 with Helium, on QEMU's `mps3-an547`. It runs on no real board. */
#define UART_BASE 0x49303000
#define UART_RX_IRQ 33
#define RISING_COUNT REGISTER(0x49302018)
#include "../bare_metal/arm_counter.h"
#include "../bare_metal/cmsdk_uart.h"

#define CPACR REGISTER(0xE000ED88)

enum { VECTOR_UNIT_ACCESS = 0xF << 20 };

/* Apart from reset(), which must use no vector register. */
__attribute__((noinline)) static void serve(void) {
  port_board board = runtime_start("cortex_m55");
  board.counts_instructions = true;
  board.camera = &file_camera;
  measure_tick();
  start_uart();
  serve_forever(&board);
}

void reset(void) {
  CPACR = VECTOR_UNIT_ACCESS;
  __asm__ volatile("dsb\n isb" : : : "memory");
  serve();
}

extern uint8_t stack_top[];

__attribute__((section(".vectors"), used)) static const struct {
  void *stack;
  void (*reset)(void);
} vectors = {stack_top, reset};
