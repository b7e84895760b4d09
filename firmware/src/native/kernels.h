/* The network's arithmetic. kernels_reference.c says plainly what it is, and each other kernels_*.c
 * gives the same bytes faster on one kind of processor. See docs/kernels.md. */
#ifndef INKMOTE_KERNELS_H
#define INKMOTE_KERNELS_H

#include <string.h>

#include "../network/model.h"
#include "../numbers.h"
#include "processor.h"

enum { LANES = 4, BLOCK = 16 /* inputs that a vector kernel takes at once */ };

/* One row of weights for each output. They lie within +-127, as in every int8 .tflite graph. */
typedef struct {
  const int8_t *weights;
  int32_t row_bytes;
  int32_t rows;
  int32_t depth;
  const inkmote_scaling *scalings;
} inkmote_matrix;

/* The input vectors that share each loaded weight. Each is `runs` runs, `run_step` bytes apart. */
typedef struct {
  const int8_t *starts[LANES];
  int32_t runs;
  int32_t run_bytes;
  int32_t run_step;
} inkmote_lanes;

/* A kernel may read 16 bytes past any input, and INKMOTE_WEIGHT_SLACK past the weights. Its scratch
 * has scratch_bytes(). Scratch and sums are 16-byte aligned, and laid out as each kernel likes. */
typedef struct {
  /* out[lane][row] = requantized (bias + product). */
  void (*multiply)(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int8_t *out,
                   void *scratch);
  /* The first half of an LSTM's gates: keeps bias + product, for each lane and row. */
  void (*start_sums)(const inkmote_matrix *matrix, const inkmote_lanes *lanes, int32_t *sums,
                     void *scratch);
  /* out[row] = requantized (that lane's sum + the product with h). Rows come in fours. */
  void (*finish_sums)(const inkmote_matrix *matrix, const int8_t *h, const int32_t *sums,
                      int32_t lane, int8_t *out, void *scratch);
  /* One LSTM step, from gates[input, forget, candidate, output][unit]. */
  void (*update_state)(const inkmote_tables *tables, const int8_t *gates, int32_t units,
                       int16_t *cell, int8_t *h);
  /* May be NULL. multiply() for the first of many whole inputs, `step` bytes apart, if there is a
   * faster way for them. Returns how many it did. */
  int32_t (*multiply_many)(const inkmote_matrix *matrix, const int8_t *input, int32_t step,
                           int32_t count, int8_t *out);
} inkmote_kernels;

/* processor.h says which of these a build has. */
extern const inkmote_kernels inkmote_reference_kernels, inkmote_portable_kernels,
    inkmote_thumb1_kernels, inkmote_arm_dsp_kernels, inkmote_helium_kernels,
    inkmote_desktop_kernels, inkmote_avx2_kernels, inkmote_neon_kernels;

/* The fastest that this processor has for a matrix of so many rows. */
const inkmote_kernels *inkmote_kernels_for(int32_t rows);

static inline inkmote_matrix some_rows(const inkmote_matrix *matrix, int32_t first, int32_t count) {
  return (inkmote_matrix){matrix->weights + first * matrix->row_bytes, matrix->row_bytes, count,
                          matrix->depth, matrix->scalings + first};
}

static inline int32_t whole_blocks(int32_t depth) { return (depth + BLOCK - 1) & -BLOCK; }

/* The vector with zeros up to a multiple of `unit`. It is copied only if it needs them. */
static inline const int8_t *padded_to(int32_t unit, const int8_t *vector, int32_t depth,
                                      int8_t *scratch) {
  if (depth % unit == 0) return vector;
  memset(scratch + depth, 0, (size_t)unit);
  return memcpy(scratch, vector, (size_t)depth);
}

/* Three words an input, which the portable kernels need. It is the same on every processor, so that
 * a host can size a board's memory. */
static inline size_t scratch_bytes(int32_t depth) {
  return (size_t)whole_blocks(depth) * 3 * sizeof(int32_t);
}

#endif
