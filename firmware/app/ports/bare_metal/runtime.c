#include "runtime.h"

#include <string.h>

extern uint8_t flash_start[], stack_bottom[], stack_top[], data_start[], data_end[],
    data_in_flash[], bss_end[], ram_end[];

enum { PAINT = 0xA5, IN_USE_AT_START = 256 };

static size_t between(const uint8_t *start, const uint8_t *end) {
  return (uintptr_t)end - (uintptr_t)start;
}

port_board runtime_start(const char *name) {
  memcpy(data_start, data_in_flash, between(data_start, data_end));
  memset(data_end, 0, between(data_end, bss_end));
  memset(stack_bottom, PAINT, between(stack_bottom, stack_top) - IN_USE_AT_START);
  return (port_board){
      .name = name,
      .flash_bytes = between(flash_start, data_in_flash) + between(data_start, data_end),
      .memory = bss_end,
      .memory_bytes = between(bss_end, ram_end),
  };
}

uint32_t port_other_ram(void) {
  uint8_t *deepest = stack_bottom;
  while (*deepest == PAINT) deepest++;
  uintptr_t in_use = (uintptr_t)__builtin_frame_address(0) - IN_USE_AT_START;
  for (volatile uint8_t *at = deepest; (uintptr_t)at < in_use; at++) *at = PAINT;
  return between(deepest, bss_end);
}

void port_yield(void) {}
