/* For Cortex-M55 and M85. VMLADAVA adds sixteen products to an even register, and a tail-predicated
 * loop takes any depth. A matrix has at least four rows.
 *
 * Sums lie as [row][lane], without their bias. The loops are assembly because they need all eight
 * even registers, and GCC spills vectors. */
#include "scalar.h"

#ifdef INKMOTE_HELIUM

#include <arm_mve.h>

enum { ROWS_AT_A_TIME = 16 };

/* Copies each lane's runs together, to lanes `stride` bytes apart. */
void inkmote_helium_gather(const inkmote_lanes *lanes, int8_t *whole, int32_t stride);

/* To blocks[block][lane][BLOCK], with zeros past the depth. */
void inkmote_helium_interleave(const int8_t *const *starts, int8_t *blocks, int32_t depth);

/* These take rows in fours. The first two make sums[row][lane] from blocks: one block, or more.
 * The last makes sums[row] from one vector. */
typedef void row_loop(const inkmote_matrix *part, const int8_t *inputs, int32_t *sums);
row_loop inkmote_helium_shallow, inkmote_helium_deep, inkmote_helium_vector;

/* out[lane * stride + row] = requantized sums[row][lane]. */
void inkmote_helium_store_lanes(const inkmote_matrix *part, const int32_t *sums, int8_t *out,
                                int32_t stride);

/* out[row] = requantized (started[row][0] + sums[row]). */
void inkmote_helium_store_vector(const inkmote_matrix *part, const int32_t *started, int8_t *out,
                                 const int32_t *sums);

/* clang-format off */
__asm__(
  ".syntax unified\n"
  ".macro begin name, saved\n"
  "  .pushsection .text.\\name, \"ax\", %progbits\n"
  "  .p2align 2\n .global \\name\n .thumb_func\n .type \\name, %function\n"
  "\\name:\n"
  "  push {r4-\\saved, lr}\n"
  ".endm\n"

  ".macro finish saved\n"
  "  pop {r4-\\saved, pc}\n"
  "  .popsection\n"
  ".endm\n"

  ".macro whole_blocks to, bytes\n"
  "  add \\to, \\bytes, #15\n bic \\to, \\to, #15\n"
  ".endm\n"

  /* A block from each of r3-r6. */
  ".macro copy_blocks step, first, second, third, fourth\n"
  "  vldrb.8 q0, [r3], #16\n vstrb.8 q0, [\\first], #\\step\n"
  "  vldrb.8 q1, [r4], #16\n vstrb.8 q1, [\\second], #\\step\n"
  "  vldrb.8 q0, [r5], #16\n vstrb.8 q0, [\\third], #\\step\n"
  "  vldrb.8 q1, [r6], #16\n vstrb.8 q1, [\\fourth], #\\step\n"
  ".endm\n"

  "begin inkmote_helium_gather, r11\n"
  "  ldm r0, {r3-r9}\n" /* four starts, runs, run_bytes, run_step */
  "  add r10, r1, r2\n add r11, r10, r2\n add r2, r11\n"
  "  whole_blocks r0, r8\n"
  "  sub r9, r0\n sub r0, r8, r0\n"
  "1:dlstp.8 lr, r8\n"
  "2:copy_blocks 16, r1, r10, r11, r2\n"
  "  letp lr, 2b\n"
  "  .irp from, r3, r4, r5, r6\n add \\from, r9\n .endr\n"
  "  .irp to, r1, r10, r11, r2\n add \\to, r0\n .endr\n"
  "  subs r7, #1\n bne 1b\n"
  "finish r11\n"

  "begin inkmote_helium_interleave, r7\n"
  "  ldm r0, {r3-r6}\n"
  "  whole_blocks r0, r2\n"
  "  add r0, r1, r0, lsl #2\n"
  "  vmov.i8 q0, #0\n"
  "  .irp back, 16, 32, 48, 64\n vstrb.8 q0, [r0, #-\\back]\n .endr\n"
  "  add r0, r1, #16\n add r7, r1, #32\n add r12, r1, #48\n"
  "  dlstp.8 lr, r2\n"
  "2:copy_blocks 64, r1, r0, r7, r12\n"
  "  letp lr, 2b\n"
  "finish r7\n"

  /* The lanes stay in registers. */
  "begin inkmote_helium_shallow, r6\n"
  "  vpush {d8, d9}\n"
  "  .irp lane, q1, q2, q3, q4\n vldrb.8 \\lane, [r1], #16\n .endr\n"
  "  mov r12, r2\n"
  "  ldm r0, {r1, r3, r5}\n" /* weights, row_bytes, rows */
  "  dls lr, r5\n"
  "1:vldrb.8 q0, [r1]\n"
  "  vmladav.s8 r0, q0, q1\n"
  "  add r1, r3\n"
  "  vmladav.s8 r2, q0, q2\n vmladav.s8 r4, q0, q3\n vmladav.s8 r6, q0, q4\n"
  "  stmia r12!, {r0, r2, r4, r6}\n"
  "  le lr, 1b\n"
  "  vpop {d8, d9}\n"
  "finish r6\n"

  /* Loads lie between the products, so that the two overlap. */
  ".macro block_of_two_rows product\n"
  "  vldrb.8 q0, [r3], #16\n"
  "  vldrb.8 q2, [r1], #16\n \\product r0, q0, q2\n"
  "  vldrb.8 q1, [r5], #16\n \\product r8, q1, q2\n"
  "  vldrb.8 q3, [r1], #16\n \\product r2, q0, q3\n"
  "  vldrb.8 q2, [r1], #16\n \\product r10, q1, q3\n \\product r4, q0, q2\n"
  "  vldrb.8 q3, [r1], #16\n \\product r12, q1, q2\n \\product r6, q0, q3\n"
  "  \\product lr, q1, q3\n"
  ".endm\n"

  "begin inkmote_helium_deep, r11\n"
  "  ldm r0, {r3-r6}\n" /* weights, row_bytes, rows, depth */
  "  whole_blocks r6, r6\n"
  "  add r7, r1, r6, lsl #2\n"
  "  rsb r11, r6, r4, lsl #1\n"
  "  mov r9, r2\n"
  "  add r0, r2, r5, lsl #4\n"
  "  push {r0, r1}\n"
  "  adds r5, r3, r4\n"
  "1:block_of_two_rows vmladav.s8\n"
  "2:block_of_two_rows vmladava.s8\n"
  "  cmp r1, r7\n bne 2b\n"
  "  stmia r9!, {r0, r2, r4, r6, r8, r10, r12, lr}\n"
  "  ldrd r0, r1, [sp]\n"
  "  add r3, r11\n add r5, r11\n"
  "  cmp r9, r0\n bne 1b\n"
  "  add sp, #8\n"
  "finish r11\n"

  ".macro add_row sum, row, vector\n"
  "  vldrb.8 \\vector, [\\row], #16\n"
  "  vmladava.s8 \\sum, q0, \\vector\n"
  ".endm\n"

  "begin inkmote_helium_vector, r11\n"
  "  ldm r0, {r8-r11}\n" /* weights, row_bytes, rows, depth */
  "  mov r12, r2\n mov lr, r1\n"
  "  .irp sum, r0, r2, r4, r6\n movs \\sum, #0\n .endr\n"
  "  push {r0, r2, r4, r6, lr}\n"
  "  mov r1, r8\n add r3, r1, r9\n add r5, r3, r9\n add r7, r5, r9\n"
  "  whole_blocks lr, r11\n"
  "  rsb r9, lr, r9, lsl #2\n"
  "1:ldm sp, {r0, r2, r4, r6, r8}\n"
  "  dlstp.8 lr, r11\n"
  "2:vldrb.8 q0, [r8], #16\n"
  "  add_row r0, r1, q1\n add_row r2, r3, q2\n add_row r4, r5, q1\n add_row r6, r7, q2\n"
  "  letp lr, 2b\n"
  "  stmia r12!, {r0, r2, r4, r6}\n"
  "  .irp row, r1, r3, r5, r7\n add \\row, r9\n .endr\n"
  "  subs r10, #4\n bne 1b\n"
  "  add sp, #20\n"
  "finish r11\n"

  /* A loop over four rows at a time. Q6 has the addresses of their sums in the first lane, and
   * Q0-Q3 their bias, multiplier, offset and 24 - shift. */
  ".macro for_four_rows\n"
  "  vpush {d8-d15}\n"
  "  ldr r4, [r0, #8]\n ldr r0, [r0, #16]\n" /* rows, scalings */
  "  movs r6, #0\n vidup.u32 q6, r6, #4\n vshl.i32 q6, q6, #2\n vadd.i32 q6, q6, r1\n"
  "  vmov.i32 q7, #24\n"
  "  movs r1, #64\n"
  "  lsrs r4, #2\n dls lr, r4\n"
  "1:vld40.32 {q0, q1, q2, q3}, [r0]\n vld41.32 {q0, q1, q2, q3}, [r0]\n"
  "  vld42.32 {q0, q1, q2, q3}, [r0]\n vld43.32 {q0, q1, q2, q3}, [r0]!\n"
  "  vsub.i32 q3, q7, q3\n"
  ".endm\n"

  ".macro next_four_rows\n"
  "  vadd.i32 q6, q6, r1\n"
  "  le lr, 1b\n"
  "  vpop {d8-d15}\n"
  ".endm\n"

  /* requantize() of scalar.h, on Q4. Shifting the result into the top byte saturates it. */
  ".macro requantize_to out\n"
  "  vadd.i32 q4, q4, q0\n"
  "  vqrdmulh.s32 q5, q4, q1\n"
  "  vshr.s32 q4, q4, #31\n"
  "  vadd.i32 q5, q5, q2\n vadd.i32 q5, q5, q4\n"
  "  vqshl.s32 q5, q5, q3\n vshr.s32 q5, q5, #24\n"
  "  vstrb.32 q5, [\\out], #4\n"
  ".endm\n"

  "begin inkmote_helium_store_lanes, r7\n"
  "  adds r5, r2, r3\n adds r7, r5, r3\n add r3, r7\n"
  "  for_four_rows\n"
  "  vldrw.u32 q4, [q6]\n requantize_to r2\n"
  "  vldrw.u32 q4, [q6, #4]\n requantize_to r5\n"
  "  vldrw.u32 q4, [q6, #8]\n requantize_to r7\n"
  "  vldrw.u32 q4, [q6, #12]\n requantize_to r3\n"
  "  next_four_rows\n"
  "finish r7\n"

  "begin inkmote_helium_store_vector, r6\n"
  "  for_four_rows\n"
  "  vldrw.u32 q4, [q6]\n vldrw.u32 q5, [r3], #16\n vadd.i32 q4, q4, q5\n"
  "  requantize_to r2\n"
  "  next_four_rows\n"
  "finish r6\n"
);
/* clang-format on */

static ALWAYS_INLINE void interleave(const inkmote_lanes *lanes, int32_t depth, int8_t *blocks) {
  if (lanes->runs == 1) {
    inkmote_helium_interleave(lanes->starts, blocks, depth);
  } else if (depth == BLOCK) {
    inkmote_helium_gather(lanes, blocks, BLOCK);
  } else {
    int8_t *whole = blocks + LANES * whole_blocks(depth);
    const int8_t *starts[] = {whole, whole + depth, whole + 2 * depth, whole + 3 * depth};
    inkmote_helium_gather(lanes, whole, depth);
    inkmote_helium_interleave(starts, blocks, depth);
  }
}

static ALWAYS_INLINE row_loop *loop_for(int32_t depth) {
  return depth <= BLOCK ? inkmote_helium_shallow : inkmote_helium_deep;
}

static void multiply(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int8_t *out,
                     void *scratch) {
  interleave(lanes, matrix->depth, scratch);
  for (int32_t rows = matrix->rows, next = 0, count; next < rows; next += count) {
    int32_t sums[ROWS_AT_A_TIME * LANES];
    next = min32(next, rows - 4); /* the last four may overlap */
    count = min32((rows - next) & -4, ROWS_AT_A_TIME);
    inkmote_matrix part = some_rows(matrix, next, count);
    loop_for(part.depth)(&part, scratch, sums);
    inkmote_helium_store_lanes(&part, sums, out + next, rows);
  }
}

static void start_sums(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int32_t *sums,
                       void *scratch) {
  interleave(lanes, matrix->depth, scratch);
  loop_for(matrix->depth)(matrix, scratch, sums);
}

static void finish_sums(const inkmote_matrix *matrix, const int8_t *h, const int32_t *started,
                        int32_t lane, int8_t *out, void *scratch) {
  (void)scratch;
  int32_t sums[ROWS_AT_A_TIME * LANES], most = ROWS_AT_A_TIME * LANES;
  for (int32_t first = 0; first < matrix->rows; first += most) {
    inkmote_matrix part = some_rows(matrix, first, min32(matrix->rows - first, most));
    inkmote_helium_vector(&part, h, sums);
    inkmote_helium_store_vector(&part, started + first * LANES + lane, out + first, sums);
  }
}

typedef int32x4_t numbers;

static ALWAYS_INLINE void store_bytes(int8_t *out, numbers values) {
  vstrbq_s32(out, vqshlq_n_s32(values, 24) >> 24);
}

static ALWAYS_INLINE numbers activate(const int16_t *table, const int8_t *gates) {
  return vldrhq_gather_shifted_offset_s32(table - 128, (uint32x4_t)(vldrbq_s32(gates) + 128));
}

static ALWAYS_INLINE numbers knots_at(const uint16_t *table, numbers index) {
  uint32x4_t at = (uint32x4_t)index;
  return (numbers)vsliq_n_u32(vldrhq_gather_shifted_offset_u32(table, at),
                              vldrhq_gather_shifted_offset_u32(table + 1, at), 16);
}

static ALWAYS_INLINE numbers at_most(numbers values, int32_t limit) {
  return vminq_s32(values, vdupq_n_s32(limit));
}

static ALWAYS_INLINE numbers load_cells(const int16_t *cell) { return vldrhq_s32(cell); }

static ALWAYS_INLINE numbers store_cells(int16_t *cell, numbers values) {
  values = vqshlq_n_s32(values, 16) >> 16;
  vstrhq_s32(cell, values);
  return values;
}

#include "lstm_state.h"

const inkmote_kernels inkmote_helium_kernels = {multiply, start_sums, finish_sums, update_state,
                                                NULL};

#endif
