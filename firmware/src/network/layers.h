/* Ways into a checked model image. */
#ifndef INKMOTE_LAYERS_H
#define INKMOTE_LAYERS_H

#include "model.h"

static inline const void *model_at(const inkmote_model *model, uint32_t offset) {
  return (const uint8_t *)model + offset;
}

static inline const inkmote_layer *conv_layer(const inkmote_model *model, int32_t index) {
  return (const inkmote_layer *)model_at(model, model->layers) + index;
}

/* Steps count forward, backward, forward, ... up the stack. The head follows the last. */
static inline const inkmote_layer *step_layer(const inkmote_model *model, int32_t step) {
  return conv_layer(model, model->conv_layers + step);
}

static inline int32_t step_count(const inkmote_model *model) { return 2 * model->lstm_layers; }
static inline int32_t graph_count(const inkmote_model *model) {
  return model->lstm_layers ? step_count(model) + 2 : model->conv_layers;
}
static inline int32_t lstm_units(const inkmote_layer *step) { return step->outputs / 4; }
static inline int32_t lstm_inputs(const inkmote_layer *step) {
  return step->channels - lstm_units(step);
}

static inline int32_t layer_depth(const inkmote_layer *layer) {
  return layer->kernel_columns * layer->kernel_rows * layer->channels;
}

static inline int32_t output_rows(const inkmote_layer *layer) {
  return (layer->rows + 2 * layer->pad_rows - layer->kernel_rows) / layer->stride_rows + 1;
}

#endif
