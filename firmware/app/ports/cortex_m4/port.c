/* A Cortex-M4 on QEMU's `ast1030-evb`, with room for large images, so that a benchmark counts all
 * the work from pixels to text. It runs on no real board. */
#define RISING_COUNT (-REGISTER(0x7E782000))
#define UART ((volatile uint32_t *)0x7E784000)
#include "../bare_metal/arm_counter.h"
#include "../bare_metal/uart_16550.h"

#define TIMER_RELOAD REGISTER(0x7E782004)
#define TIMER_CONTROL REGISTER(0x7E782030)
#define NVIC_ISER0 REGISTER(0xE000E100)
#define NVIC_ICPR0 REGISTER(0xE000E280)

enum { UART_IRQ_BIT = 1 << 8 };

static void sleep_until_interrupt(void) {
  __asm__ volatile("wfi");
  NVIC_ICPR0 = UART_IRQ_BIT;
}

void reset(void) {
  port_board board = runtime_start("cortex_m4");
  board.counts_instructions = true;
  board.camera = &file_camera;
  TIMER_RELOAD = UINT32_MAX;
  TIMER_CONTROL = 1;
  measure_tick();
  start_uart();
  /* With interrupts masked, a received byte only ends the sleep in port_read(). */
  __asm__ volatile("cpsid i");
  NVIC_ISER0 = UART_IRQ_BIT;
  serve_forever(&board);
}

extern uint8_t stack_top[];

__attribute__((section(".boot"), used)) static const struct {
  void *stack;
  void (*reset)(void);
} vectors = {stack_top, reset};
