#include "cells.h"
#include "layers.h"

enum { MAX_TILE = 64, MAX_ARENA = 1 << 28 };

static bool within(int32_t value, int32_t low, int32_t high) {
  return value >= low && value <= high;
}

static bool holds(const inkmote_model *model, uint32_t offset, size_t bytes, uint32_t alignment) {
  return offset % alignment == 0 && offset <= model->seal.bytes &&
         bytes <= model->seal.bytes - offset;
}

static bool check_weights(const inkmote_model *model, const inkmote_layer *layer) {
  size_t outputs = (size_t)layer->outputs;
  if (layer_depth(layer) > INKMOTE_MAX_DEPTH ||
      !holds(model, layer->weights, outputs * (size_t)layer_depth(layer) + INKMOTE_WEIGHT_SLACK,
             1) ||
      !holds(model, layer->scalings, outputs * sizeof(inkmote_scaling), 4))
    return false;
  for (const inkmote_scaling *scaling = model_at(model, layer->scalings); outputs--; scaling++)
    if (!within(scaling->bias, -INKMOTE_MAX_BIAS, INKMOTE_MAX_BIAS) || scaling->multiplier < 0 ||
        !within(scaling->offset, -(1 << 30), 1 << 30) ||
        !within(scaling->shift, 1, INKMOTE_MAX_SHIFT))
      return false;
  return true;
}

static bool check_layer(const inkmote_model *model, const inkmote_layer *layer, int32_t rows,
                        int32_t channels) {
  if (layer->rows != rows || layer->channels != channels ||
      !within(rows, 1, 2 * INKMOTE_MAX_HEIGHT) || !within(layer->outputs, 1, INKMOTE_MAX_OUTPUTS) ||
      !within(layer->pad_rows, 0, INKMOTE_MAX_PAD) ||
      !within(layer->kernel_rows, 1, rows + 2 * layer->pad_rows) ||
      !within(layer->kernel_columns, 1, INKMOTE_MAX_HEIGHT) ||
      !within(layer->stride_rows, 1, INKMOTE_MAX_HEIGHT) ||
      !within(layer->stride_columns, 1, layer->kernel_columns))
    return false;
  return layer->weights ? check_weights(model, layer)
                        : layer->outputs == channels && !layer->pad_rows;
}

static bool check_dense(const inkmote_model *model, const inkmote_layer *layer, int32_t channels) {
  return check_layer(model, layer, 1, channels) && layer->weights && !layer->pad_rows &&
         layer->kernel_columns == 1;
}

static bool check_layers(const inkmote_model *model) {
  int32_t rows = model->input.height, channels = model->channels, stride = 1, halo = 0;
  for (int32_t index = 0; index < model->conv_layers; index++) {
    const inkmote_layer *layer = conv_layer(model, index);
    if (!check_layer(model, layer, rows, channels)) return false;
    halo += (layer->kernel_columns - layer->stride_columns) * stride;
    stride *= layer->stride_columns;
    if (stride > INKMOTE_MAX_STRIDE) return false;
    rows = output_rows(layer);
    channels = layer->outputs;
  }
  if (rows != 1 || stride != model->stride || halo != model->halo || halo > INKMOTE_MAX_HALO)
    return false;
  for (int32_t step = 0; step < step_count(model); step += 2) {
    int32_t units = lstm_units(step_layer(model, step));
    if (!within(units, 1, INKMOTE_MAX_OUTPUTS / 4)) return false;
    for (const inkmote_layer *layer = step_layer(model, step); layer < step_layer(model, step + 2);
         layer++)
      if (layer->outputs != 4 * units || !check_dense(model, layer, channels + units)) return false;
    channels = 2 * units;
  }
  const inkmote_layer *head = step_layer(model, step_count(model));
  return check_dense(model, head, channels) && head->outputs == model->classes;
}

static bool check_tables(const inkmote_model *model, int32_t layers) {
  if (!holds(model, model->layers, (size_t)layers * sizeof(inkmote_layer), 4) ||
      !holds(model, model->graphs, (size_t)graph_count(model) * sizeof(inkmote_graph), 4))
    return false;
  const inkmote_graph *graphs = model_at(model, model->graphs);
  for (int32_t graph = 0; graph < graph_count(model); graph++)
    if (!holds(model, graphs[graph].offset, graphs[graph].bytes, 16)) return false;
  return true;
}

static bool check_decoding(const inkmote_model *model) {
  if (!holds(model, model->alphabet, (size_t)model->classes * sizeof(uint32_t), 4) ||
      !holds(model, model->tables, sizeof(inkmote_tables), 4))
    return false;
  const uint32_t *alphabet = model_at(model, model->alphabet);
  for (int32_t class = 1; class < model->classes; class++)
    if (alphabet[class] == 0 || alphabet[class] > 0x10FFFF || alphabet[class] >> 11 == 0xD800 >> 11)
      return false;
  return ((const inkmote_tables *)model_at(model, model->tables))->odds[0] > 0;
}

static bool check_reader(const inkmote_model *model) {
  return within(model->input.height, 8, INKMOTE_MAX_HEIGHT) && within(model->channels, 1, 2) &&
         within(model->input.ink, INKMOTE_EITHER_INK, INKMOTE_LIGHT_INK) &&
         within(model->conv_layers, 1, INKMOTE_MAX_CONV_LAYERS) &&
         within(model->lstm_layers, 1, INKMOTE_MAX_LSTM_LAYERS) &&
         within(model->classes, 2, INKMOTE_MAX_CLASSES) &&
         check_tables(model, model->conv_layers + step_count(model) + 1) && check_decoding(model) &&
         check_layers(model);
}

/* Each layer is described for one row of its output. The last gives a block's cells. */
static bool check_finder(const inkmote_model *model) {
  if (!within(model->conv_layers, 1, INKMOTE_MAX_FINDER_LAYERS) ||
      !check_tables(model, model->conv_layers))
    return false;
  int32_t channels = 1, stride = 1;
  for (int32_t index = 0; index < model->conv_layers; index++) {
    const inkmote_layer *layer = conv_layer(model, index);
    if (!check_layer(model, layer, layer->kernel_rows, channels) || !layer->weights ||
        layer->pad_rows || layer->stride_rows != layer->stride_columns ||
        layer->stride_rows > layer->kernel_rows)
      return false;
    channels = layer->outputs;
    stride *= layer->stride_columns;
    if (stride > INKMOTE_LEVEL_BLOCK) return false;
  }
  return stride == INKMOTE_LEVEL_BLOCK && channels == INKMOTE_BLOCK_CELLS * sizeof(inkmote_cell) &&
         check_dense(model, conv_layer(model, model->conv_layers - 1),
                     conv_layer(model, model->conv_layers - 1)->channels);
}

bool inkmote_check_network(const inkmote_model *model, size_t bytes) {
  return bytes >= sizeof *model && model->seal.format == INKMOTE_NETWORK_FORMAT &&
         model->seal.bytes <= bytes && model->seal.bytes >= sizeof *model &&
         within(model->tile_frames, 1, MAX_TILE) && model->tflm_arena <= MAX_ARENA &&
         model->tflm_filter_copies <= MAX_ARENA &&
         (model->lstm_layers ? check_reader(model) : check_finder(model));
}

uint64_t inkmote_frame_macs(const inkmote_model *model) {
  uint64_t macs = 0;
  int32_t columns = model->stride;
  for (int32_t index = 0; index <= model->conv_layers + step_count(model); index++) {
    const inkmote_layer *layer = conv_layer(model, index);
    columns /= layer->stride_columns;
    if (layer->weights)
      macs +=
          (uint64_t)(columns * output_rows(layer) * layer->outputs) * (uint32_t)layer_depth(layer);
  }
  return macs;
}
