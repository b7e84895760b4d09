/* A layer over patches that already lie whole in memory. */
#include "stages.h"

size_t inkmote_multiply_bytes(const inkmote_layer *layer) {
  return scratch_bytes(layer_depth(layer));
}

void inkmote_multiply_patches(const inkmote_model *model, const inkmote_layer *layer,
                              const int8_t *input, int32_t step, int32_t count, int8_t *out,
                              void *scratch) {
  int32_t depth = layer_depth(layer);
  inkmote_matrix matrix = matrix_of(model, layer, 0, depth);
  const inkmote_kernels *kernels = inkmote_kernels_for(matrix.rows);
  int32_t first =
      kernels->multiply_many ? kernels->multiply_many(&matrix, input, step, count, out) : 0;
  for (; first < count; first += LANES) {
    inkmote_lanes lanes = whole_lanes(input + first * step, step, count - first, depth);
    kernels->multiply(&matrix, &lanes, out + first * matrix.rows, scratch);
  }
}
