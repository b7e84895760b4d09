/* A layer over patches that already lie whole in memory. */
#include "stages.h"

size_t inkmote_multiply_bytes(const inkmote_layer *layer) {
  return packed_bytes(layer_depth(layer));
}

void inkmote_multiply_patches(const inkmote_model *model, const inkmote_layer *layer,
                              const int8_t *input, int32_t step, int32_t count, int8_t *out,
                              void *scratch) {
  int32_t depth = layer_depth(layer);
  inkmote_matrix matrix = matrix_of(model, layer, 0, depth);
  clear_padding(scratch, depth);
  for (int32_t first = 0; first < count; first += LANES, out += LANES * layer->outputs) {
    for (int32_t lane = 0; lane < LANES; lane++)
      inkmote_pack(input + min32(first + lane, count - 1) * step, depth, 0, lane, matrix.depth,
                   scratch);
    inkmote_multiply(&matrix, scratch, out);
  }
}
