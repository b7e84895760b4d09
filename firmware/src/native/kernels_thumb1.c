/* For Cortex-M0+ and M23. Only eight registers can load or multiply, so the sums live in the high
 * ones, which compilers do not manage. Loads are slow, so lanes go two to a word.
 *
 * A word holds low + 65536 * high, and one multiplication serves both. Two such products add up
 * within 16 bits a lane, and only then must the lanes be parted. The high one is summed on its own;
 * the low one is what remains of the words' sum. Inputs lie as [input][pair], and sums as
 * [row][lane]. */
#include "scalar.h"

#ifdef INKMOTE_THUMB1

enum { PAIRS = LANES / 2, ROWS_BY_ONE = 4 };

/* The first is for rows that start at a multiple of 4. */
inkmote_summer inkmote_thumb1_rows, inkmote_thumb1_unaligned_rows;

/* sums[row] = the product of each of four rows with a vector of whole steps. */
void inkmote_thumb1_four_rows(const int8_t *weights, int32_t row_bytes, const int8_t *vector,
                              int32_t depth, int32_t *sums);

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

  /* r12 is 0x8000, which keeps a negative low lane from borrowing from the high one. */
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

  ".macro four_weights aligned\n"
  "  .if \\aligned\n ldmia r7!, {r5}\n"
  "  .else\n ldrb r5, [r7]\n"
  "  .irp at, 1, 2, 3\n ldrb r4, [r7, #\\at]\n lsls r4, #8 * \\at\n orrs r5, r4\n .endr\n"
  "  adds r7, #4\n .endif\n"
  "  two_weights 0\n two_weights 1\n"
  ".endm\n"

  /* The frame holds the inputs, the gap between rows, all that r12 adds, the scalings' end, the next
   * scaling and the next sums. */
  ".macro rows_by_four_lanes name, aligned\n"
  "begin \\name\n"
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
  "2:\n .rept 1 + \\aligned\n four_weights \\aligned\n .endr\n"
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
  ".endm\n"

  "rows_by_four_lanes inkmote_thumb1_rows, 1\n"
  "rows_by_four_lanes inkmote_thumb1_unaligned_rows, 0\n"

  ".macro add_product sum, row\n"
  "  ldrsb r3, [\\row, r2]\n muls r3, r0\n add \\sum, r3\n"
  ".endm\n"

  /* One index, which counts up to zero, serves the vector and the four rows. */
  "begin inkmote_thumb1_four_rows\n"
  "  adds r4, r0, r3\n adds r5, r4, r1\n adds r6, r5, r1\n adds r7, r6, r1\n"
  "  adds r1, r2, r3\n negs r2, r3\n"
  "  movs r0, #0\n .irp sum, r8, r9, r10, r11\n mov \\sum, r0\n .endr\n"
  "1:\n .rept 8\n"
  "  ldrsb r0, [r1, r2]\n"
  "  add_product r8, r4\n add_product r9, r5\n add_product r10, r6\n add_product r11, r7\n"
  "  adds r2, #1\n"
  "  .endr\n"
  "  bne 1b\n"
  "  ldr r3, [sp, #36]\n"
  "  mov r4, r8\n mov r5, r9\n mov r6, r10\n mov r7, r11\n"
  "  stmia r3!, {r4-r7}\n"
  "finish\n"
);
/* clang-format on */

static void pair_lanes(const inkmote_lanes *lanes, uint32_t *words) {
  for (int32_t pair = 0; pair < PAIRS; pair++) {
    uint32_t *to = words + pair;
    for (int32_t run = 0; run < lanes->runs; run++) {
      const int8_t *low = lanes->starts[2 * pair] + run * lanes->run_step;
      const int8_t *high = lanes->starts[2 * pair + 1] + run * lanes->run_step;
      for (int32_t at = 0, bytes = lanes->run_bytes; at != bytes; at++, to += PAIRS)
        *to = (uint32_t)low[at] + ((uint32_t)high[at] << 16);
    }
    for (int32_t at = lanes->runs * lanes->run_bytes; at % STEP; at++, to += PAIRS) *to = 0;
  }
}

static inkmote_summer *loop_for(const inkmote_matrix *matrix) {
  return rows_are_aligned(matrix) ? inkmote_thumb1_rows : inkmote_thumb1_unaligned_rows;
}

static void multiply(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int8_t *out,
                     void *scratch) {
  pair_lanes(lanes, scratch);
  inkmote_multiply_in_parts(loop_for(matrix), matrix, scratch, out);
}

static void start_sums(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int32_t *sums,
                       void *scratch) {
  pair_lanes(lanes, scratch);
  loop_for(matrix)(matrix, scratch, sums);
}

static void finish_sums(const inkmote_matrix *matrix, const int8_t *h, const int32_t *started,
                        int32_t lane, int8_t *out, void *scratch) {
  const inkmote_scaling *scaling = matrix->scalings;
  h = padded_to(STEP, h, matrix->depth, scratch);
  started += lane;
  for (int32_t first = 0; first < matrix->rows; first += ROWS_BY_ONE) {
    int32_t sums[ROWS_BY_ONE];
    inkmote_thumb1_four_rows(matrix->weights + first * matrix->row_bytes, matrix->row_bytes, h,
                             whole_steps(matrix->depth), sums);
    UNROLL(4)
    for (int32_t row = 0; row < ROWS_BY_ONE; row++, started += LANES)
      *out++ = requantize(*started + sums[row], *scaling++);
  }
}

const inkmote_kernels inkmote_thumb1_kernels = {multiply, start_sums, finish_sums,
                                                inkmote_update_state, NULL};

#endif
