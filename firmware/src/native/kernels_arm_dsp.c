/* For Cortex-M4, M7 and M33. SXTB16 splits a word of four weights into its even and its odd pair,
 * and SMLAD multiplies a pair at once, so each group of four inputs is packed in that order:
 *
 *   lane 0: x0 x2 x1 x3 | lane 1: x0 x2 x1 x3 | lane 2 | lane 3
 *
 * The loops are assembly because they need all but one register, and compilers spill. */
#include "kernels.h"

#if INKMOTE_ARM_DSP

#include <string.h>

enum { GROUP = 4 };

void inkmote_pack(const int8_t *values, int32_t count, int32_t at, int32_t lane, int32_t depth,
                  int16_t *packed) {
  (void)depth;
  packed += lane * GROUP;
  if ((at | count) % GROUP) {
    for (uint32_t index = (uint32_t)at; count--; index++)
      packed[index / GROUP * GROUP * LANES + (index & 1) * 2 + (index >> 1 & 1)] = *values++;
    return;
  }
  packed += at * LANES;
  for (const int8_t *end = values + count; values < end; values += GROUP) {
    uint32_t even, odd;
    memcpy(&odd, values, sizeof odd);
    __asm__ volatile(
        "sxtb16 %[even], %[odd]\n"
        "sxtb16 %[odd], %[odd], ror #8\n"
        "strd %[even], %[odd], [%[packed]], #32\n"
        : [even] "=&r"(even), [odd] "+r"(odd), [packed] "+r"(packed)
        :
        : "memory");
  }
}

/* clang-format off */
#define ONE_ROW_FOUR_LANES                     \
  "ldr %[odd], [%[weights]], #4\n"             \
  "ldmia %[packed]!, {r8, r10, r11, r12}\n"    \
  "sxtb16 %[even], %[odd]\n"                   \
  "sxtb16 %[odd], %[odd], ror #8\n"            \
  "smlad %[a], %[even], r8, %[a]\n"            \
  "smlad %[b], %[even], r11, %[b]\n"           \
  "smlad %[a], %[odd], r10, %[a]\n"            \
  "smlad %[b], %[odd], r12, %[b]\n"            \
  "ldmia %[packed]!, {r8, r10, r11, r12}\n"    \
  "smlad %[c], %[even], r8, %[c]\n"            \
  "smlad %[d], %[even], r11, %[d]\n"           \
  "smlad %[c], %[odd], r10, %[c]\n"            \
  "smlad %[d], %[odd], r12, %[d]\n"

#define TWO_ROWS_ONE_LANE                      \
  "ldrd r8, r10, [%[packed]], #32\n"           \
  "ldr r11, [%[weights], %[stride]]\n"         \
  "ldr r12, [%[weights]], #4\n"                \
  "sxtb16 %[even], r11\n"                      \
  "sxtb16 r11, r11, ror #8\n"                  \
  "smlad %[b], %[even], r8, %[b]\n"            \
  "smlad %[b], r11, r10, %[b]\n"               \
  "sxtb16 %[even], r12\n"                      \
  "sxtb16 r12, r12, ror #8\n"                  \
  "smlad %[a], %[even], r8, %[a]\n"            \
  "smlad %[a], r12, r10, %[a]\n"
/* clang-format on */

typedef struct {
  int32_t a, b, c, d;
} four_sums;

static inline __attribute__((always_inline)) four_sums dot_four_lanes(const int8_t *weights,
                                                                      const int16_t *packed,
                                                                      int32_t depth, int32_t bias) {
  four_sums sums = {bias, bias, bias, bias};
  uint32_t even, odd;
  /* clang-format off */
  __asm__ volatile("tst %[depth], #8\n"
          "bne 2f\n"
          "1:\n" ONE_ROW_FOUR_LANES ONE_ROW_FOUR_LANES
          "2:\n" ONE_ROW_FOUR_LANES ONE_ROW_FOUR_LANES
          "subs %[depth], #16\n"
          "bgt 1b\n"
          : [a] "+r"(sums.a), [b] "+r"(sums.b), [c] "+r"(sums.c), [d] "+r"(sums.d),
            [weights] "+r"(weights), [packed] "+r"(packed), [depth] "+r"(depth),
            [even] "=&r"(even), [odd] "=&r"(odd)
          :
          : "r8", "r10", "r11", "r12", "cc", "memory");
  /* clang-format on */
  return sums;
}

void inkmote_multiply(const inkmote_matrix *matrix, const int16_t *packed, int8_t *out) {
  const inkmote_matrix m = *matrix;
  const int8_t *weights = m.weights;
  for (const inkmote_scaling *row = m.scalings; row < m.scalings + m.rows;
       row++, weights += m.row_bytes, out++) {
    four_sums sums = dot_four_lanes(weights, packed, m.depth, row->bias);
    inkmote_scaling scaling = *row;
    out[0] = requantize(sums.a, scaling);
    out[m.rows] = requantize(sums.b, scaling);
    out[2 * m.rows] = requantize(sums.c, scaling);
    out[3 * m.rows] = requantize(sums.d, scaling);
  }
}

void inkmote_start_sums(const inkmote_matrix *matrix, const int16_t *packed, int32_t *sums) {
  const inkmote_matrix m = *matrix;
  const int8_t *weights = m.weights;
  for (const inkmote_scaling *row = m.scalings; row < m.scalings + m.rows;
       row++, weights += m.row_bytes, sums += LANES) {
    four_sums lanes = dot_four_lanes(weights, packed, m.depth, row->bias);
    sums[0] = lanes.a, sums[1] = lanes.b, sums[2] = lanes.c, sums[3] = lanes.d;
  }
}

void inkmote_finish_sums(const inkmote_matrix *matrix, const int16_t *packed, const int32_t *sums,
                         int8_t *out) {
  const inkmote_matrix m = *matrix;
  const int8_t *first = m.weights;
  for (const inkmote_scaling *row = m.scalings; row < m.scalings + m.rows;
       row += 2, first += 2 * m.row_bytes, sums += 2 * LANES) {
    const int8_t *weights = first;
    const int16_t *inputs = packed;
    int32_t a = sums[0], b = sums[LANES], depth = m.depth;
    uint32_t even;
    /* clang-format off */
    __asm__ volatile("tst %[depth], #8\n"
            "bne 2f\n"
            "1:\n" TWO_ROWS_ONE_LANE TWO_ROWS_ONE_LANE
            "2:\n" TWO_ROWS_ONE_LANE TWO_ROWS_ONE_LANE
            "subs %[depth], #16\n"
            "bgt 1b\n"
            : [a] "+r"(a), [b] "+r"(b), [weights] "+r"(weights), [packed] "+r"(inputs),
              [depth] "+r"(depth), [even] "=&r"(even)
            : [stride] "r"(m.row_bytes)
            : "r8", "r10", "r11", "r12", "cc", "memory");
    /* clang-format on */
    *out++ = requantize(a, row[0]);
    *out++ = requantize(b, row[1]);
  }
}

#endif
