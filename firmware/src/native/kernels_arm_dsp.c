/* For Cortex-M4, M7 and M33. SXTB16 splits a word of four weights into its even and its odd pair,
 * and SMLAD multiplies a pair at once, so each group of four inputs is widened in that order:
 *
 *   lane 0: x0 x2 x1 x3 | lane 1: x0 x2 x1 x3 | lane 2 | lane 3
 *
 * Sums lie as [row][lane], without their bias. The loops are assembly because they need every
 * register, and compilers spill. */
#include "scalar.h"

#ifdef INKMOTE_ARM_DSP

#include <string.h>

enum { GROUP = 4 };

/* A loop goes through a matrix's rows. It is unrolled over eight steps, and enters a row's first
 * turn part-way, so that the last one ends with the row. LDRD faults on an address that is not a
 * multiple of 4, so each has a twin for unaligned rows, which is not unrolled. */
typedef void row_loop(const inkmote_matrix *matrix, const int16_t *wide, void *out,
                      const int32_t *sums);
row_loop inkmote_rows_to_bytes, inkmote_rows_to_sums, inkmote_row_pairs,
    inkmote_unaligned_rows_to_bytes, inkmote_unaligned_rows_to_sums, inkmote_unaligned_row_pairs;

/* For runs of whole groups. */
void inkmote_widen_lanes(const inkmote_lanes *lanes, int16_t *wide);

/* clang-format off */
__asm__(
  ".syntax unified\n"
  ".macro begin name\n"
  "  .pushsection .text.\\name, \"ax\", %progbits\n"
  "  .p2align 2\n .global \\name\n .thumb_func\n .type \\name, %function\n"
  "\\name:\n"
  "  push {r4-r11, lr}\n"
  ".endm\n"

  ".macro finish frame\n"
  "  .if \\frame\n add sp, #\\frame\n .endif\n"
  "  pop {r4-r11, pc}\n"
  "  .popsection\n"
  ".endm\n"

  ".macro split word, even, odd\n"
  "  sxtb16 \\even, \\word\n"
  "  sxtb16 \\odd, \\word, ror #8\n"
  ".endm\n"

  ".macro widen_two\n"
  "  split r9, r8, r9\n"
  "  split r11, r10, r11\n"
  "  stmia r1!, {r8-r11}\n"
  ".endm\n"

  "begin inkmote_widen_lanes\n"
  "  ldm r0, {r2-r7, r12}\n" /* four starts, runs, run_bytes, run_step */
  "  subs r3, r2\n subs r4, r2\n subs r5, r2\n"
  "  subs r3, #4\n subs r4, #4\n subs r5, #4\n"
  "  sub r12, r7\n"
  "1:adds r0, r2, r7\n"
  "2:ldr r9, [r2], #4\n ldr r11, [r2, r3]\n widen_two\n"
  "  ldr r9, [r2, r4]\n ldr r11, [r2, r5]\n widen_two\n"
  "  cmp r2, r0\n bne 2b\n"
  "  add r2, r12\n"
  "  subs r6, #1\n bne 1b\n"
  "finish 0\n"

  /* Leaves r0 weights, r4 row_bytes, r5 rows, r6 padded depth, r7 scalings, and in lr the place
   * of entry. Every instruction of a step is 4 bytes long. */
  ".macro read_matrix aligned, step_instructions\n"
  "  ldm r0, {r0, r4-r7}\n"
  "  adds r6, #7\n bic r6, #7\n"
  "  adr.w lr, 2f + 1\n"
  "  .if \\aligned\n"
  "  rsb r8, r6, #0\n ubfx r8, r8, #3, #3\n"
  "  mov r9, #4 * \\step_instructions\n"
  "  mla lr, r8, r9, lr\n"
  "  .endif\n"
  ".endm\n"

  ".macro steps aligned, step\n"
  "  .p2align 2\n"
  "2:\n .rept 1 + 7 * \\aligned\n \\step \\aligned\n .endr\n"
  ".endm\n"

  ".macro eight_weights aligned, first, second, row\n"
  "  .if \\aligned\n ldrd \\first, \\second, [\\row], #8\n"
  "  .else\n ldr \\first, [\\row], #4\n ldr \\second, [\\row], #4\n .endif\n"
  ".endm\n"

  /* requantize() of scalar.h, with twice the bias, the multiplier, offset and shift in r8-r11. */
  ".macro requantize sum, spare\n"
  "  add \\sum, r8, \\sum, lsl #1\n"
  "  smmlar \\spare, \\sum, r9, r10\n"
  "  add \\sum, \\spare, \\sum, asr #31\n"
  "  asr \\sum, \\sum, r11\n"
  "  ssat \\sum, #8, \\sum\n"
  ".endm\n"

  ".macro load_scaling from\n"
  "  ldmia \\from!, {r8-r11}\n"
  "  lsl r8, r8, #1\n"
  ".endm\n"

  /* Sixteen words of inputs come in three loads, through every register that is free. */
  ".macro step_by_four_lanes aligned\n"
  "  eight_weights \\aligned, r12, lr, r0\n"
  "  split r12, r11, r12\n"
  "  ldmia.w r1!, {r2, r3, r8-r10}\n"
  "  smlad r4, r11, r2, r4\n smlad r5, r11, r8, r5\n"
  "  smlad r4, r12, r3, r4\n smlad r5, r12, r9, r5\n"
  "  smlad r6, r11, r10, r6\n"
  "  ldmia.w r1!, {r2, r3, r8-r10}\n"
  "  smlad r7, r11, r3, r7\n smlad r6, r12, r2, r6\n smlad r7, r12, r8, r7\n"
  "  split lr, r12, lr\n"
  "  smlad r4, r12, r9, r4\n smlad r4, lr, r10, r4\n"
  "  ldmia.w r1!, {r2, r3, r8-r11}\n"
  "  smlad r5, r12, r2, r5\n smlad r6, r12, r8, r6\n smlad r7, r12, r10, r7\n"
  "  smlad r5, lr, r3, r5\n smlad r6, lr, r9, r6\n smlad r7, lr, r11, r7\n"
  ".endm\n"

  /* The frame holds what a row's end needs: &start, scalings, out, gap, rows and scalings' end.
   * Then comes the inputs' end, and then `start`: inputs, four zero sums, and the place of entry. */
  ".macro rows_by_four_lanes name, aligned, row_end\n"
  "begin \\name\n"
  "  read_matrix \\aligned, 24\n"
  "  .irp zero, r8, r9, r10, r11\n mov \\zero, #0\n .endr\n"
  "  push {r1, r8-r11, lr}\n"
  "  add lr, r1, r6, lsl #3\n"
  "  mov r1, sp\n mov r8, r2\n sub r9, r4, r6\n mov r10, r5\n add r11, r7, r5, lsl #4\n"
  "  push {r1, r7-r11, lr}\n"
  "  ldm r1, {r1, r4-r7, pc}\n"
  "  steps \\aligned, step_by_four_lanes\n"
  "  ldr r2, [sp, #24]\n cmp r1, r2\n bne 2b\n"
  "  ldm sp, {r1-r3, r8, r12, lr}\n"
  "  add r0, r8\n"
  "  \\row_end\n"
  "  strd r2, r3, [sp, #4]\n"
  "  beq 3f\n"
  "  ldm r1, {r1, r4-r7, pc}\n"
  "3:finish 52\n"
  ".endm\n"

  ".macro keep_sums\n"
  "  stmia r3!, {r4-r7}\n"
  "  adds r2, #16\n"
  "  cmp r2, lr\n"
  ".endm\n"

  ".macro store_bytes\n"
  "  load_scaling r2\n"
  "  cmp r2, lr\n"
  "  .irp sum, r4, r5, r6, r7\n requantize \\sum, lr\n .endr\n"
  "  strb r5, [r3, r12]\n"
  "  strb r6, [r3, r12, lsl #1]\n"
  "  add r12, r12, r12, lsl #1\n"
  "  strb r7, [r3, r12]\n"
  "  strb r4, [r3], #1\n"
  ".endm\n"

  "rows_by_four_lanes inkmote_rows_to_bytes, 1, store_bytes\n"
  "rows_by_four_lanes inkmote_rows_to_sums, 1, keep_sums\n"
  "rows_by_four_lanes inkmote_unaligned_rows_to_bytes, 0, store_bytes\n"
  "rows_by_four_lanes inkmote_unaligned_rows_to_sums, 0, keep_sums\n"

  ".macro step_of_one_row aligned, sum, row\n"
  "  eight_weights \\aligned, r12, lr, \\row\n"
  "  split r12, r7, r12\n"
  "  smlad \\sum, r7, r8, \\sum\n smlad \\sum, r12, r9, \\sum\n"
  "  split lr, r7, lr\n"
  "  smlad \\sum, r7, r10, \\sum\n smlad \\sum, lr, r11, \\sum\n"
  ".endm\n"

  ".macro step_of_two_rows aligned\n"
  "  ldmia r1!, {r8-r11}\n"
  "  step_of_one_row \\aligned, r4, r0\n"
  "  step_of_one_row \\aligned, r5, r6\n"
  ".endm\n"

  /* The frame holds the inputs, gap, the last pair's scalings, sums, out and the place of entry. */
  ".macro row_pairs name, aligned\n"
  "begin \\name\n"
  "  read_matrix \\aligned, 19\n"
  "  rsb r8, r6, r4, lsl #1\n"
  "  subs r5, #2\n add r9, r7, r5, lsl #4\n mov r10, r3\n mov r11, r2\n"
  "  push {r1, r8-r11, lr}\n"
  "  add r2, r1, r6, lsl #1\n"
  "  adds r6, r0, r4\n"
  "  ldr r4, [r3]\n ldr r5, [r3, #16]\n"
  "  mov r3, r7\n"
  "  bx lr\n"
  "  steps \\aligned, step_of_two_rows\n"
  "  cmp r1, r2\n bne 2b\n"
  "  ldm sp, {r1, r8, r9, r12, lr}\n"
  "  add r0, r8\n add r6, r8\n"
  "  cmp r3, r9\n"
  "  .irp sum, r4, r5\n load_scaling r3\n requantize \\sum, r7\n strb \\sum, [lr], #1\n .endr\n"
  "  beq 3f\n"
  "  ldr r4, [r12, #32]!\n ldr r5, [r12, #16]\n"
  "  strd r12, lr, [sp, #12]\n"
  "  ldr pc, [sp, #20]\n"
  "3:finish 24\n"
  ".endm\n"

  "row_pairs inkmote_row_pairs, 1\n"
  "row_pairs inkmote_unaligned_row_pairs, 0\n"
);
/* clang-format on */

static void widen_bytewise(const inkmote_lanes *lanes, int32_t count, int16_t *wide) {
  for (int32_t lane = 0; lane < count; lane++, wide += GROUP)
    for (int32_t run = 0, index = 0; run < lanes->runs; run++)
      for (int32_t at = 0; at < lanes->run_bytes; at++, index++)
        wide[(index & -GROUP) * count + (index & 1) * 2 + (index >> 1 & 1)] =
            lanes->starts[lane][run * lanes->run_step + at];
}

static ALWAYS_INLINE void clear_last_step(int32_t depth, int32_t count, int16_t *wide) {
  if (depth % STEP) memset(wide + (depth & -STEP) * count, 0, (size_t)count * STEP * sizeof *wide);
}

static ALWAYS_INLINE void widen(const inkmote_lanes *lanes, int32_t depth, int16_t *wide) {
  clear_last_step(depth, LANES, wide);
  if (lanes->run_bytes % GROUP)
    widen_bytewise(lanes, LANES, wide);
  else
    inkmote_widen_lanes(lanes, wide);
}

static ALWAYS_INLINE void widen_one(const int8_t *values, int32_t depth, int16_t *wide) {
  clear_last_step(depth, 1, wide);
  if (depth % GROUP) {
    widen_bytewise(&(inkmote_lanes){{values}, 1, depth, 0}, 1, wide);
    return;
  }
  for (const int8_t *end = values + depth; values < end; values += GROUP, wide += GROUP) {
    uint32_t even, odd;
    memcpy(&odd, values, sizeof odd);
    __asm__("sxtb16 %0, %1\n sxtb16 %1, %1, ror #8" : "=&r"(even), "+r"(odd));
    memcpy(__builtin_assume_aligned(wide, 8), (uint32_t[]){even, odd}, 2 * sizeof odd);
  }
}

static void multiply(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int8_t *out,
                     void *scratch) {
  widen(lanes, matrix->depth, scratch);
  (rows_are_aligned(matrix) ? inkmote_rows_to_bytes : inkmote_unaligned_rows_to_bytes)(
      matrix, scratch, out, NULL);
}

static void start_sums(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int32_t *sums,
                       void *scratch) {
  widen(lanes, matrix->depth, scratch);
  (rows_are_aligned(matrix) ? inkmote_rows_to_sums : inkmote_unaligned_rows_to_sums)(
      matrix, scratch, sums, NULL);
}

static void finish_sums(const inkmote_matrix *matrix, const int8_t *h, const int32_t *sums,
                        int32_t lane, int8_t *out, void *scratch) {
  widen_one(h, matrix->depth, scratch);
  (rows_are_aligned(matrix) ? inkmote_row_pairs : inkmote_unaligned_row_pairs)(matrix, scratch, out,
                                                                               sums + lane);
}

const inkmote_kernels inkmote_arm_dsp_kernels = {multiply, start_sums, finish_sums,
                                                 inkmote_update_state, NULL};

#endif
