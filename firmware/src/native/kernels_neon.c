/* For 64-bit Arm, all of which has NEON. A matrix has at least four rows. Sums lie as [lane][row].
 */
#include "scalar.h"

#ifdef INKMOTE_NEON

#include <arm_neon.h>
#include <string.h>

#include "gather.h"

typedef int32x4_t numbers;

static ALWAYS_INLINE numbers add_products(numbers sums, int8x16_t inputs, int8x16_t weights) {
#ifdef __ARM_FEATURE_DOTPROD
  return vdotq_s32(sums, inputs, weights);
#else
  /* Two products of 128 and 127 just fit in 16 bits. */
  int16x8_t low = vmull_s8(vget_low_s8(inputs), vget_low_s8(weights));
  return vpadalq_s16(sums, vmlal_high_s8(low, inputs, weights));
#endif
}

/* Four rows by `count` vectors, which lie as gather() leaves them. */
static ALWAYS_INLINE void sum_rows(const inkmote_matrix *matrix, int32_t first,
                                   const int8_t *inputs, int32_t count, numbers *sums) {
  const int8_t *weights = matrix->weights + first * matrix->row_bytes;
  ptrdiff_t depth = whole_blocks(matrix->depth), row_bytes = matrix->row_bytes;
  numbers parts[LANES][4] = {{{0}}};
  for (ptrdiff_t at = 0; at < depth; at += BLOCK) {
    UNROLL(4) for (int32_t lane = 0; lane < count; lane++) {
      UNROLL(4) for (int32_t row = 0; row < 4; row++) {
        parts[lane][row] = add_products(parts[lane][row], vld1q_s8(inputs + lane * depth + at),
                                        vld1q_s8(weights + row * row_bytes + at));
      }
    }
  }
  UNROLL(4) for (int32_t lane = 0; lane < count; lane++) {
    sums[lane] = vpaddq_s32(vpaddq_s32(parts[lane][0], parts[lane][1]),
                            vpaddq_s32(parts[lane][2], parts[lane][3]));
  }
}

static ALWAYS_INLINE void store_bytes(int8_t *out, numbers values) {
  int16x4_t halves = vqmovn_s32(values);
  int8x8_t bytes = vqmovn_s16(vcombine_s16(halves, halves));
  memcpy(out, &bytes, 4);
}

/* The bias, multiplier, offset and shift of four rows. */
static ALWAYS_INLINE int32x4x4_t load_scalings(const inkmote_matrix *matrix, int32_t first) {
  return vld4q_s32(&matrix->scalings[first].bias);
}

/* Requantizes, short of saturating. */
static ALWAYS_INLINE numbers rescale(numbers sums, int32x4x4_t by) {
  return (vqrdmulhq_s32(sums, by.val[1]) + by.val[2] + (sums >> 31)) >> by.val[3];
}

/* Into `out` or else `kept`. The last four rows may overlap those before. */
static ALWAYS_INLINE void by_lanes(const inkmote_matrix *matrix, const inkmote_lanes *lanes,
                                   int8_t *out, int32_t *kept, bool keeps, void *scratch) {
  const inkmote_matrix m = *matrix;
  gather(lanes, LANES, scratch);
  for (int32_t next = 0; next < m.rows; next += 4) {
    int32_t first = min32(next, m.rows - 4);
    numbers sums[LANES];
    sum_rows(&m, first, scratch, LANES, sums);
    int32x4x4_t by = load_scalings(&m, first);
    UNROLL(4) for (int32_t lane = 0; lane < LANES; lane++) {
      if (keeps)
        vst1q_s32(kept + lane * m.rows + first, sums[lane] + by.val[0]);
      else
        store_bytes(out + lane * m.rows + first, rescale(sums[lane] + by.val[0], by));
    }
  }
}

static void multiply(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int8_t *out,
                     void *scratch) {
  by_lanes(matrix, lanes, out, NULL, false, scratch);
}

static void start_sums(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int32_t *sums,
                       void *scratch) {
  by_lanes(matrix, lanes, NULL, sums, true, scratch);
}

static void finish_sums(const inkmote_matrix *matrix, const int8_t *h, const int32_t *sums,
                        int32_t lane, int8_t *out, void *scratch) {
  const inkmote_matrix m = *matrix;
  h = padded_to(BLOCK, h, m.depth, scratch);
  for (int32_t first = 0; first < m.rows; first += 4) {
    numbers product;
    sum_rows(&m, first, h, 1, &product);
    store_bytes(out + first, rescale(vld1q_s32(sums + lane * m.rows + first) + product,
                                     load_scalings(&m, first)));
  }
}

static ALWAYS_INLINE numbers activate(const int16_t *table, const int8_t *gates) {
  return (numbers){table[gates[0]], table[gates[1]], table[gates[2]], table[gates[3]]};
}

static ALWAYS_INLINE numbers knots_at(const uint16_t *table, numbers index) {
  int32_t both[4];
  UNROLL(4) for (int32_t at = 0; at < 4; at++) memcpy(both + at, table + index[at], sizeof *both);
  return vld1q_s32(both);
}

static ALWAYS_INLINE numbers at_most(numbers values, int32_t limit) {
  return vminq_s32(values, vdupq_n_s32(limit));
}

static ALWAYS_INLINE numbers load_cells(const int16_t *cell) { return vmovl_s16(vld1_s16(cell)); }

static ALWAYS_INLINE numbers store_cells(int16_t *cell, numbers values) {
  vst1_s16(cell, vqmovn_s32(values));
  return load_cells(cell);
}

#include "lstm_state.h"

const inkmote_kernels inkmote_neon_kernels = {multiply, start_sums, finish_sums, update_state,
                                              NULL};

#endif
