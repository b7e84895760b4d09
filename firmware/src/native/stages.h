/* The native engine's stages. Each has the engine's whole memory while it runs. */
#ifndef INKMOTE_NATIVE_STAGES_H
#define INKMOTE_NATIVE_STAGES_H

#include "../network/engine.h"
#include "../network/layers.h"
#include "kernels.h"

size_t inkmote_convolve_bytes(const inkmote_model *model);
bool inkmote_native_convolve(const inkmote_reader *reader, const int8_t *tile, bool continues,
                             int8_t *frames);

size_t inkmote_recur_bytes(const inkmote_layer *layer);
bool inkmote_native_recur(const inkmote_reader *reader, const inkmote_block *block);

/* out[position][output], for `count` patches that are each one run of the layer's depth, `step`
 * bytes apart. It may write 3 positions past the last, and read 16 bytes past the last patch. The
 * scratch is 16-byte aligned, and holds nothing between calls. */
size_t inkmote_multiply_bytes(const inkmote_layer *layer);
void inkmote_multiply_patches(const inkmote_model *model, const inkmote_layer *layer,
                              const int8_t *input, int32_t step, int32_t count, int8_t *out,
                              void *scratch);

/* `depth` of a layer's inputs, from the `first`. */
static inline inkmote_matrix matrix_of(const inkmote_model *model, const inkmote_layer *layer,
                                       int32_t first, int32_t depth) {
  return (inkmote_matrix){(const int8_t *)model_at(model, layer->weights) + first,
                          layer_depth(layer), layer->outputs, depth,
                          model_at(model, layer->scalings)};
}

/* Lanes that each lie whole. Those beyond `count` repeat the last. */
static inline inkmote_lanes whole_lanes(const int8_t *first, int32_t step, int32_t count,
                                        int32_t depth) {
  const int8_t *second = count > 1 ? first + step : first,
               *third = count > 2 ? second + step : second;
  return (inkmote_lanes){{first, second, third, count > 3 ? third + step : third}, 1, depth, 0};
}

#endif
