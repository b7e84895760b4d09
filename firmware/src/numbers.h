/* Small integer helpers. Right shifts of negative numbers are arithmetic on every target. */
#ifndef INKMOTE_NUMBERS_H
#define INKMOTE_NUMBERS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline)) /* to keep its locals off the usual stack */
#else
#define ALWAYS_INLINE inline
#define NEVER_INLINE
#endif

static inline int32_t min32(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t max32(int32_t a, int32_t b) { return a > b ? a : b; }
static inline int32_t clamp32(int32_t value, int32_t low, int32_t high) {
  return min32(max32(value, low), high);
}
static inline int32_t divide_up(int32_t a, int32_t b) { return (a + b - 1) / b; }
static inline int32_t scaled(int32_t value, int32_t by, int32_t over) {
  return (int32_t)((int64_t)value * by / over);
}

static inline int32_t square_root(uint64_t value) {
  uint64_t root = 0, bit = (uint64_t)1 << (value >> 32 ? 62 : 30);
  while (bit > value) bit >>= 2;
  for (; bit; bit >>= 2) {
    uint64_t trial = root + bit;
    root >>= 1;
    if (value >= trial) value -= trial, root += bit;
  }
  return (int32_t)root;
}

static inline size_t max_size(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t align16(size_t bytes) { return (bytes + 15) & ~(size_t)15; }

#endif
