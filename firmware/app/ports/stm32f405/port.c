/* STM32F405 at 168 MHz from its internal oscillator, so any crystal or none will do.
 * USART1: TX on PA9, RX on PA10. Addresses and bits are those of reference manual RM0090. */
#include "../../protocol.h"
#include "../bare_metal/runtime.h"

#define RCC_CR REGISTER(0x40023800)
#define RCC_PLLCFGR REGISTER(0x40023804)
#define RCC_CFGR REGISTER(0x40023808)
#define RCC_AHB1ENR REGISTER(0x40023830)
#define RCC_APB1ENR REGISTER(0x40023840)
#define RCC_APB2ENR REGISTER(0x40023844)
#define FLASH_ACR REGISTER(0x40023C00)
#define GPIOA_MODER REGISTER(0x40020000)
#define GPIOA_PUPDR REGISTER(0x4002000C)
#define GPIOA_AFRH REGISTER(0x40020024)
#define USART1_SR REGISTER(0x40011000)
#define USART1_DR REGISTER(0x40011004)
#define USART1_BRR REGISTER(0x40011008)
#define USART1_CR1 REGISTER(0x4001100C)
#define TIM2_CR1 REGISTER(0x40000000)
#define TIM2_CNT REGISTER(0x40000024)
#define TIM2_PSC REGISTER(0x40000028)
#define TIM2_ARR REGISTER(0x4000002C)
#define NVIC_ISER1 REGISTER(0xE000E104)
#define NVIC_ICPR1 REGISTER(0xE000E284)
#define SCB_AIRCR REGISTER(0xE000ED0C)
#define SCB_CPACR REGISTER(0xE000ED88)
#define DEMCR REGISTER(0xE000EDFC)
#define DBGMCU_CR REGISTER(0xE0042004)
#define DWT_CTRL REGISTER(0xE0001000)
#define DWT_CYCCNT REGISTER(0xE0001004)

enum {
  HSI_HZ = 16000000,
  PLL_HZ = 168000000,
  PLL_ON = 1 << 24,
  PLL_READY = 1 << 25,
  PLL_FIELDS = 0x0F437FFF,
  PLL_FROM_HSI = 8 | 168 << 6 | 7 << 24, /* 16 MHz / M 8 * N 168 / P 2; Q 7 */
  FIVE_WAIT_STATES_WITH_CACHES = 5 | 7 << 8,
  APB1_QUARTER_APB2_HALF = 5 << 10 | 4 << 13,
  SWITCH_TO_PLL = 2,
  RUNS_ON_PLL = 2 << 2,
  RX_NOT_EMPTY = 1 << 5,
  TX_EMPTY = 1 << 7,
  USART_ON = 1 << 13 | 1 << 5 | 1 << 3 | 1 << 2, /* UE, RXNEIE, TE, RE */
  USART1_IRQ_BIT = 1 << (37 - 32),
  DBG_SLEEP = 1,
};

static volatile uint32_t *counter;

/* Bounded, because QEMU has no clock tree and never reports ready. */
static bool becomes_set(volatile uint32_t *reg, uint32_t bits) {
  for (int32_t tries = 0; tries < 20000; tries++)
    if ((*reg & bits) == bits) return true;
  return false;
}

static uint32_t start_clock(void) {
  RCC_PLLCFGR = (RCC_PLLCFGR & ~(uint32_t)PLL_FIELDS) | PLL_FROM_HSI;
  RCC_CR |= PLL_ON;
  if (!becomes_set(&RCC_CR, PLL_READY)) return HSI_HZ;
  FLASH_ACR = FIVE_WAIT_STATES_WITH_CACHES;
  becomes_set(&FLASH_ACR, FIVE_WAIT_STATES_WITH_CACHES);
  RCC_CFGR = APB1_QUARTER_APB2_HALF;
  RCC_CFGR |= SWITCH_TO_PLL;
  becomes_set(&RCC_CFGR, RUNS_ON_PLL);
  return PLL_HZ;
}

static void start_uart(uint32_t bus_hz) {
  RCC_AHB1ENR |= 1;      /* GPIOA */
  RCC_APB2ENR |= 1 << 4; /* USART1 */
  (void)RCC_APB2ENR;     /* a peripheral needs two cycles after its clock starts */
  GPIOA_AFRH |= 7 << 4 | 7 << 8;
  GPIOA_PUPDR |= 1 << 20;
  GPIOA_MODER |= 2 << 18 | 2 << 20;
  USART1_BRR = (bus_hz + LINK_BAUD / 2) / LINK_BAUD;
  USART1_CR1 = USART_ON;
  /* With interrupts masked, a received byte only ends the sleep in port_read(). */
  __asm__ volatile("cpsid i");
  NVIC_ISER1 = USART1_IRQ_BIT;
}

/* QEMU has no cycle counter. Under -icount, its TIM2 counts instructions instead. */
static bool start_counter(void) {
  DEMCR |= 1 << 24;
  DWT_CTRL |= 1;
  counter = &DWT_CYCCNT;
  if (becomes_set(counter, 1 << 8)) return false;
  RCC_APB1ENR |= 1;
  TIM2_PSC = 0;
  TIM2_ARR = UINT32_MAX;
  TIM2_CR1 = 1;
  counter = &TIM2_CNT;
  return true;
}

uint32_t port_ticks(void) { return *counter; }

uint8_t port_read(void) {
  while (!(USART1_SR & RX_NOT_EMPTY)) {
    __asm__ volatile("wfi");
    NVIC_ICPR1 = USART1_IRQ_BIT;
  }
  return (uint8_t)USART1_DR;
}

void port_write(const uint8_t *bytes, size_t count) {
  while (count--) {
    while (!(USART1_SR & TX_EMPTY)) continue;
    USART1_DR = *bytes++;
  }
}

void reset(void) {
  SCB_CPACR |= 15 << 20; /* the FPU, for builds that use it */
  __asm__ volatile("dsb\n isb");
  DBGMCU_CR |= DBG_SLEEP; /* or a probe could not attach while port_read() sleeps */
  port_board board = runtime_start("stm32f405");
  board.clock_hz = start_clock();
  start_uart(board.clock_hz == PLL_HZ ? PLL_HZ / 2 : HSI_HZ);
  board.counts_instructions = start_counter();
  if (board.counts_instructions) board.camera = &file_camera;
  serve_forever(&board);
}

static void restart(void) {
  SCB_AIRCR = 0x05FA0004;
  for (;;) continue;
}

extern uint8_t stack_top[];

/* Every other fault escalates to the hard fault, and no interrupt is ever taken. */
__attribute__((section(".boot"), used)) static const struct {
  void *stack;
  void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, reset, restart, restart};
