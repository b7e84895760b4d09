/* For Cortex-M4, M7 and M33. SXTB16 splits a word of four weights into its even and its odd pair,
 * and SMLAD multiplies a pair at once, so each group of four inputs is packed in that order:
 *
 *   lane 0: x0 x2 x1 x3 | lane 1: x0 x2 x1 x3 | lane 2 | lane 3
 *
 * The loops are assembly because they need every register, and compilers spill. */
#include "kernels.h"

#if INKMOTE_ARM_DSP

#include <string.h>

enum { GROUP = 4 };

static inline void widen(const int8_t *values, int32_t count, int16_t *packed, int32_t step) {
  for (const int8_t *end = values + count; values < end; values += GROUP, packed += step) {
    uint32_t even, odd;
    memcpy(&odd, values, sizeof odd);
    __asm__("sxtb16 %0, %1\n sxtb16 %1, %1, ror #8" : "=&r"(even), "+r"(odd));
    memcpy(__builtin_assume_aligned(packed, 8), (uint32_t[]){even, odd}, 2 * sizeof odd);
  }
}

static inline void pack(const int8_t *values, int32_t count, int32_t at, int32_t step,
                        int16_t *packed) {
  if ((at | count) % GROUP == 0) {
    widen(values, count, packed + at * (step / GROUP), step);
    return;
  }
  for (int32_t index = at; count--; index++)
    packed[(index >> 2) * step + (index & 1) * 2 + (index >> 1 & 1)] = *values++;
}

void inkmote_pack(const int8_t *values, int32_t count, int32_t at, int32_t lane, int32_t depth,
                  int16_t *packed) {
  (void)depth;
  pack(values, count, at, GROUP * LANES, packed + lane * GROUP);
}

void inkmote_pack_alone(const int8_t *values, int32_t count, int16_t *packed) {
  pack(values, count, 0, GROUP, packed);
}

/* Each loop goes through a matrix's rows, and is unrolled over UNROLLED steps. It enters the first
 * turn part-way, so that the last one ends with the row. */
typedef void row_loop(const int8_t *weights /* r0 */, int32_t skipped_steps /* r1 */,
                      const int16_t *packed_end /* r2 */, const inkmote_scaling *row /* r3 */,
                      const int16_t *packed, int32_t row_gap, const inkmote_scaling *rows_end,
                      int32_t stride, void *out, const int32_t *sums);
row_loop inkmote_rows_to_bytes, inkmote_rows_to_sums, inkmote_row_pairs, inkmote_aligned_row_pairs;

enum { UNROLLED = 8 };

/* clang-format off */
__asm__(
  ".syntax unified\n"
  ".equ .Lpacked, 40\n .equ .Lrow_gap, 44\n .equ .Lstride, 52\n .equ .Lout, 56\n"

  /* Leaves the place of entry on top of the stack. Every instruction of a step is 4 bytes long. */
  ".macro begin_rows name, step_instructions\n"
  "  .pushsection .text.\\name, \"ax\", %progbits\n"
  "  .p2align 2\n .global \\name\n .thumb_func\n .type \\name, %function\n"
  "\\name:\n"
  "  push {r3-r11, lr}\n"
  "  adr.w r4, 2f + 1\n"
  "  movs r5, #4 * \\step_instructions\n"
  "  mla r4, r1, r5, r4\n"
  "  str r4, [sp]\n"
  ".endm\n"

  ".macro whole_row step:vararg\n"
  "  ldr r1, [sp, #.Lpacked]\n"
  "  ldr pc, [sp]\n"
  "  .p2align 2\n"
  "2:\n .rept 8\n \\step\n .endr\n"
  "  cmp r1, r2\n"
  "  bne 2b\n"
  "  ldrd r12, r1, [sp, #.Lrow_gap]\n"
  ".endm\n"

  ".macro end_rows\n"
  "  cmp r3, r1\n"
  "  bne 1b\n"
  "  pop {r3-r11, pc}\n"
  "  .popsection\n"
  ".endm\n"

  /* requantize() of kernels.h, with the multiplier, offset and shift in r9, r10 and r11. */
  ".macro requantize sum\n"
  "  lsl r8, \\sum, #1\n"
  "  smmlar r8, r8, r9, r10\n"
  "  add r8, r8, \\sum, asr #31\n"
  "  asr r8, r8, r11\n"
  "  ssat \\sum, #8, r8\n"
  ".endm\n"

  ".macro two_lanes a, b\n"
  "  ldmia r1!, {r8-r11}\n"
  "  smlad \\a, r12, r8, \\a\n"
  "  smlad \\b, r12, r10, \\b\n"
  "  smlad \\a, lr, r9, \\a\n"
  "  smlad \\b, lr, r11, \\b\n"
  ".endm\n"

  ".macro four_weights_by_four_lanes\n"
  "  ldr lr, [r0], #4\n"
  "  sxtb16 r12, lr\n"
  "  sxtb16 lr, lr, ror #8\n"
  "  two_lanes r4, r5\n"
  "  two_lanes r6, r7\n"
  ".endm\n"

  ".macro row_by_four_lanes advance\n"
  "1:ldr r4, [r3], #\\advance\n"
  "  mov r5, r4\n mov r6, r4\n mov r7, r4\n"
  "  whole_row four_weights_by_four_lanes\n"
  "  add r0, r12\n"
  "  ldrd r12, lr, [sp, #.Lstride]\n"
  ".endm\n"

  "begin_rows inkmote_rows_to_sums, 13\n"
  "  row_by_four_lanes 16\n"
  "  stmia lr!, {r4-r7}\n"
  "  str lr, [sp, #.Lout]\n"
  "end_rows\n"

  "begin_rows inkmote_rows_to_bytes, 13\n"
  "  row_by_four_lanes 4\n"
  "  ldmia r3!, {r9-r11}\n"
  "  .irp sum, r4, r5, r6, r7\n requantize \\sum\n .endr\n"
  "  strb r5, [lr, r12]\n"
  "  strb r6, [lr, r12, lsl #1]\n"
  "  add r12, r12, r12, lsl #1\n"
  "  strb r7, [lr, r12]\n"
  "  strb r4, [lr], #1\n"
  "  str lr, [sp, #.Lout]\n"
  "end_rows\n"

  ".macro four_weights sum, word, even_inputs, odd_inputs\n"
  "  sxtb16 r7, \\word\n"
  "  sxtb16 \\word, \\word, ror #8\n"
  "  smlad \\sum, r7, \\even_inputs, \\sum\n"
  "  smlad \\sum, \\word, \\odd_inputs, \\sum\n"
  ".endm\n"

  /* LDRD faults on an address that is not a multiple of 4. */
  ".macro eight_weights sum, row, aligned\n"
  "  .if \\aligned\n ldrd r12, lr, [\\row], #8\n"
  "  .else\n ldr r12, [\\row], #4\n ldr lr, [\\row], #4\n .endif\n"
  "  four_weights \\sum, r12, r8, r9\n"
  "  four_weights \\sum, lr, r10, r11\n"
  ".endm\n"

  ".macro eight_weights_of_two_rows aligned\n"
  "  ldmia r1!, {r8-r11}\n"
  "  eight_weights r4, r0, \\aligned\n"
  "  eight_weights r5, r6, \\aligned\n"
  ".endm\n"

  ".macro row_pairs name, aligned\n"
  "begin_rows \\name, (21 - 2 * \\aligned)\n"
  "  ldr r7, [sp, #.Lout + 4]\n"
  "1:ldr r6, [sp, #.Lstride]\n"
  "  ldr r4, [r7]\n"
  "  ldr r5, [r7, #16]\n"
  "  add r6, r0\n"
  "  whole_row eight_weights_of_two_rows \\aligned\n"
  "  add r0, r6, r12\n"
  "  ldrd lr, r7, [sp, #.Lout]\n"
  "  .irp sum, r4, r5\n ldmia r3!, {r8-r11}\n requantize \\sum\n strb \\sum, [lr], #1\n .endr\n"
  "  adds r7, #32\n"
  "  strd lr, r7, [sp, #.Lout]\n"
  "end_rows\n"
  ".endm\n"

  "row_pairs inkmote_row_pairs, 0\n"
  "row_pairs inkmote_aligned_row_pairs, 1\n"
);
/* clang-format on */

static inline void run(row_loop *loop, const inkmote_matrix *m, const int16_t *packed,
                       int32_t lanes, int32_t stride, void *out, const int32_t *sums) {
  int32_t steps = m->depth >> (lanes == LANES ? 2 : 3);
  loop(m->weights, -steps & (UNROLLED - 1), packed + m->depth * lanes, m->scalings, packed,
       m->row_bytes - m->depth, m->scalings + m->rows, stride, out, sums);
}

void inkmote_multiply(const inkmote_matrix *matrix, const int16_t *packed, int8_t *out) {
  run(inkmote_rows_to_bytes, matrix, packed, LANES, matrix->rows, out, NULL);
}

void inkmote_start_sums(const inkmote_matrix *matrix, const int16_t *packed, int32_t *sums) {
  run(inkmote_rows_to_sums, matrix, packed, LANES, 0, sums, NULL);
}

void inkmote_finish_sums(const inkmote_matrix *matrix, const int16_t *packed, const int32_t *sums,
                         int8_t *out) {
  bool aligned = ((uintptr_t)matrix->weights | (uintptr_t)matrix->row_bytes) % 4 == 0;
  run(aligned ? inkmote_aligned_row_pairs : inkmote_row_pairs, matrix, packed, 1, matrix->row_bytes,
      out, sums);
}

#endif
