/* An emulated board's camera sees a file in QEMU's working folder, through semihosting. */
#include "runtime.h"

static const char scene[] = "inkmote-scene";

#ifdef __XTENSA__

enum { READ = 3, OPEN = 5, CLOSE = 6, SEEK = 19 };

static int32_t ask_host(uint32_t operation, uint32_t first, uint32_t second, uint32_t third) {
  register uint32_t a2 __asm__("a2") = operation, a3 __asm__("a3") = first;
  register uint32_t a4 __asm__("a4") = second, a5 __asm__("a5") = third;
  __asm__ volatile("simcall" : "+r"(a2), "+r"(a3) : "r"(a4), "r"(a5) : "memory");
  return (int32_t)a2;
}

static size_t copy(uint32_t offset, uint8_t *bytes, size_t count) {
  int32_t file = ask_host(OPEN, (uintptr_t)scene, 0, 0);
  if (file < 0) return 0;
  ask_host(SEEK, file, offset, 0);
  int32_t copied = ask_host(READ, file, (uintptr_t)bytes, count);
  ask_host(CLOSE, file, 0, 0);
  return copied < 0 ? 0 : copied;
}

#else

enum { OPEN = 1, CLOSE = 2, READ = 6, SEEK = 10, AS_BINARY = 1 };

static int32_t ask_host(uint32_t operation, uint32_t first, uint32_t second, uint32_t third) {
  const uint32_t arguments[] = {first, second, third};
#ifdef __riscv
  register uint32_t result __asm__("a0") = operation;
  register const uint32_t *block __asm__("a1") = arguments;
  __asm__ volatile(
      ".balign 16\n .option push\n .option norvc\n"
      "slli x0, x0, 31\n ebreak\n srai x0, x0, 7\n .option pop"
      : "+r"(result)
      : "r"(block)
      : "memory");
#else
  register uint32_t result __asm__("r0") = operation;
  register const uint32_t *block __asm__("r1") = arguments;
  __asm__ volatile("bkpt 0xAB" : "+r"(result) : "r"(block) : "memory");
#endif
  return (int32_t)result;
}

static size_t copy(uint32_t offset, uint8_t *bytes, size_t count) {
  int32_t file = ask_host(OPEN, (uintptr_t)scene, AS_BINARY, sizeof scene - 1);
  if (file < 0) return 0;
  ask_host(SEEK, file, offset, 0);
  size_t missing = ask_host(READ, file, (uintptr_t)bytes, count);
  ask_host(CLOSE, file, 0, 0);
  return missing > count ? 0 : count - missing;
}

#endif

static bool take(bool lit, bool flipped) {
  uint8_t first;
  (void)lit, (void)flipped;
  return copy(0, &first, 1);
}

const port_camera file_camera = {take, copy};
