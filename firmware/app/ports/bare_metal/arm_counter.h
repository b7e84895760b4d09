/* port_ticks() in instructions, for Arm machines under QEMU's -icount, whose timers keep step with
 * them. The port that includes this first defines RISING_COUNT. */
#ifndef INKMOTE_ARM_COUNTER_H
#define INKMOTE_ARM_COUNTER_H

#include "runtime.h"

static uint32_t instructions_a_tick;

uint32_t port_ticks(void) { return RISING_COUNT * instructions_a_tick; }

/* A loop of known length gives the rate. */
static void measure_tick(void) {
  enum { TURNS = 100000 };
  uint32_t turns = TURNS, before = RISING_COUNT;
  __asm__ volatile(".syntax unified\n 1: subs %0, #1\n bne 1b" : "+l"(turns) : : "cc");
  uint32_t ticks = RISING_COUNT - before;
  instructions_a_tick = (2 * TURNS + ticks / 2) / ticks;
}

#endif
