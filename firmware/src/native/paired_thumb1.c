/* The paired kernels' loops for Cortex-M0+ and M23. Only eight registers can load or multiply, so
 * the sums live in the high ones, which compilers do not manage. */
#include "paired_thumb1.h"

#ifdef INKMOTE_THUMB1

/* clang-format off */
__asm__(
  ".syntax unified\n"
  ".macro begin name\n"
  "  .pushsection .text.\\name, \"ax\", %progbits\n"
  "  .p2align 2\n .global \\name\n .thumb_func\n .type \\name, %function\n"
  "\\name:\n"
  "  push {r4-r7, lr}\n"
  "  mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n"
  "  push {r4-r7}\n"
  ".endm\n"

  ".macro finish\n"
  "  pop {r4-r7}\n"
  "  mov r8, r4\n mov r9, r5\n mov r10, r6\n mov r11, r7\n"
  "  pop {r4-r7, pc}\n"
  "  .popsection\n"
  ".endm\n"

  /* r12 is HALF. */
  ".macro part_lanes first, second, words, highs\n"
  "  adds \\first, \\second\n add \\first, r12\n"
  "  add \\words, \\first\n"
  "  asrs \\first, #16\n add \\highs, \\first\n"
  ".endm\n"

  /* r5 has the weights that are left of a word, lowest first. */
  ".macro two_weights last\n"
  "  ldmia r6!, {r0-r3}\n"
  "  sxtb r4, r5\n asrs r5, #8\n"
  "  muls r0, r4\n muls r1, r4\n"
  "  .if \\last\n muls r2, r5\n muls r3, r5\n"
  "  .else\n sxtb r4, r5\n asrs r5, #8\n muls r2, r4\n muls r3, r4\n .endif\n"
  "  part_lanes r0, r2, r8, r9\n"
  "  part_lanes r1, r3, r10, r11\n"
  ".endm\n"

  ".macro keep_lanes low, high, words, highs\n"
  "  mov \\high, \\highs\n mov \\low, \\words\n"
  "  lsls r4, \\high, #16\n subs \\low, r4\n"
  ".endm\n"

  /* The frame holds the inputs, the gap between rows, the halves, the scalings' end, the next
   * scaling and the next sums. */
  "begin inkmote_thumb1_rows\n"
  "  ldmia r0!, {r3-r7}\n" /* weights, row_bytes, rows, depth, scalings */
  "  adds r6, #7\n lsrs r6, #3\n lsls r6, #3\n"
  "  lsls r0, r6, #3\n adds r0, r1\n mov lr, r0\n"
  "  movs r0, #1\n lsls r0, #15\n mov r12, r0\n"
  "  subs r4, r6\n"
  "  lsls r6, #14\n"
  "  lsls r5, #4\n adds r5, r7\n"
  "  push {r2}\n push {r5, r7}\n push {r1, r4, r6}\n"
  "  movs r5, r7\n movs r7, r3\n"
  "1:ldr r0, [r5]\n ldr r2, [sp, #8]\n ldr r6, [sp]\n"
  "  lsls r1, r0, #16\n adds r1, r0\n subs r1, r2\n"
  "  mov r8, r1\n mov r9, r0\n mov r10, r1\n mov r11, r0\n"
  "2:\n .rept 2\n ldmia r7!, {r5}\n two_weights 0\n two_weights 1\n .endr\n"
  "  cmp r6, lr\n bne 2b\n"
  "  keep_lanes r0, r1, r8, r9\n"
  "  keep_lanes r2, r3, r10, r11\n"
  "  ldr r4, [sp, #20]\n ldr r5, [sp, #16]\n ldr r6, [sp, #12]\n"
  "  stmia r4!, {r0-r3}\n"
  "  ldr r0, [sp, #4]\n"
  "  adds r7, r0\n adds r5, #16\n"
  "  str r4, [sp, #20]\n str r5, [sp, #16]\n"
  "  cmp r5, r6\n bne 1b\n"
  "  add sp, #24\n"
  "finish\n"

  ".macro add_product sum, row\n"
  "  ldrsb r3, [\\row, r2]\n muls r3, r0\n add \\sum, r3\n"
  ".endm\n"

  /* One index, which counts up to zero, serves the vector and the four rows. */
  "begin inkmote_thumb1_four_rows\n"
  "  mov r12, r3\n"
  "  ldmia r3!, {r4-r7}\n"
  "  mov r8, r4\n mov r9, r5\n mov r10, r6\n mov r11, r7\n"
  "  ldmia r0!, {r4-r7}\n"
  "  .irp pointer, r1, r4, r5, r6, r7\n adds \\pointer, r2\n .endr\n"
  "  negs r2, r2\n"
  "1:\n .rept 8\n"
  "  ldrsb r0, [r1, r2]\n"
  "  add_product r8, r4\n add_product r9, r5\n add_product r10, r6\n add_product r11, r7\n"
  "  adds r2, #1\n"
  "  .endr\n"
  "  bne 1b\n"
  "  mov r3, r12\n"
  "  mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n"
  "  stmia r3!, {r4-r7}\n"
  "finish\n"
);
/* clang-format on */

#endif
