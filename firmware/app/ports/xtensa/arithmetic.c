/* What the compiler calls for a division or a wide product. An ESP8266 has these in its ROM, so its
 * libgcc leaves them out. */
#include <stdint.h>

uint64_t __udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t *remainder);
int64_t __divmoddi4(int64_t dividend, int64_t divisor, int64_t *remainder);

uint32_t __udivsi3(uint32_t dividend, uint32_t divisor) {
  uint32_t quotient = 0;
  if (dividend < divisor) return 0;
  for (int shift = __builtin_clz(divisor) - __builtin_clz(dividend); shift >= 0; shift--)
    if (dividend >> shift >= divisor) {
      dividend -= divisor << shift;
      quotient |= 1u << shift;
    }
  return quotient;
}

uint32_t __umodsi3(uint32_t dividend, uint32_t divisor) {
  return dividend - __udivsi3(dividend, divisor) * divisor;
}

static uint32_t magnitude(int32_t number) {
  return number < 0 ? -(uint32_t)number : (uint32_t)number;
}

int32_t __divsi3(int32_t dividend, int32_t divisor) {
  uint32_t quotient = __udivsi3(magnitude(dividend), magnitude(divisor));
  return (int32_t)((dividend ^ divisor) < 0 ? -quotient : quotient);
}

uint64_t __umulsidi3(uint32_t a, uint32_t b) {
  uint32_t a_low = a & 0xFFFF, a_high = a >> 16, b_low = b & 0xFFFF, b_high = b >> 16;
  uint64_t middle = (uint64_t)(a_low * b_high) + a_high * b_low;
  return ((uint64_t)(a_high * b_high) << 32) + (middle << 16) + a_low * b_low;
}

uint64_t __muldi3(uint64_t a, uint64_t b) {
  uint32_t across = (uint32_t)a * (uint32_t)(b >> 32) + (uint32_t)(a >> 32) * (uint32_t)b;
  return __umulsidi3((uint32_t)a, (uint32_t)b) + ((uint64_t)across << 32);
}

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor) {
  uint64_t remainder;
  return __udivmoddi4(dividend, divisor, &remainder);
}

int64_t __divdi3(int64_t dividend, int64_t divisor) {
  int64_t remainder;
  return __divmoddi4(dividend, divisor, &remainder);
}
