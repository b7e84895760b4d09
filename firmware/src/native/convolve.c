/* The CNN, four frames at a time. Each layer keeps the columns that the next tile shares with this
 * one, so no halo is computed twice. Memory is the scratch, then each layer's output. */
#include <string.h>

#include "stages.h"

static size_t column_bytes(const inkmote_layer *layer) {
  return (size_t)(output_rows(layer) * layer->outputs);
}

static int32_t output_columns(const inkmote_layer *layer, int32_t columns) {
  return (columns - layer->kernel_columns) / layer->stride_columns + 1;
}

/* The end of a layer's output, which the next layer reads again in the next tile. */
static size_t shared_bytes(const inkmote_layer *layer) {
  return (size_t)(layer[1].kernel_columns - layer[1].stride_columns) * column_bytes(layer);
}

/* The slack takes the idle lanes of a line's first tile. */
static size_t output_bytes(const inkmote_layer *layer, int32_t columns) {
  return align16((size_t)columns * column_bytes(layer) + (LANES - 1) * (size_t)layer->outputs);
}

/* A layer that pads its rows has its patches copied, to just after the kernels' scratch. From the
 * third layer on, both may run over those of the first layer's columns that no later tile needs. */
static size_t lanes_bytes(const inkmote_model *model) {
  const inkmote_layer *first = conv_layer(model, 0);
  int32_t columns = output_columns(first, LANES * model->stride + model->halo);
  size_t bytes = 0, spent = (size_t)columns * column_bytes(first) - shared_bytes(first);
  for (int32_t index = 0; index < model->conv_layers; index++) {
    const inkmote_layer *layer = conv_layer(model, index);
    size_t copies = layer->pad_rows ? (size_t)(LANES * layer_depth(layer)) : 0;
    size_t needed = scratch_bytes(layer_depth(layer)) + copies, lent = index >= 2 ? spent : 0;
    if (layer->weights && needed > lent) bytes = max_size(bytes, needed - lent);
  }
  return align16(bytes);
}

size_t inkmote_convolve_bytes(const inkmote_model *model) {
  size_t bytes = lanes_bytes(model);
  for (int32_t index = 0, columns = LANES * model->stride + model->halo; index < model->conv_layers;
       index++) {
    columns = output_columns(conv_layer(model, index), columns);
    bytes += output_bytes(conv_layer(model, index), columns);
  }
  return bytes;
}

static const int8_t *copy_padded_patch(const inkmote_layer *layer, const int8_t *column,
                                       int32_t top, int8_t *patch) {
  int32_t channels = layer->channels, run = layer->kernel_rows * channels;
  int32_t first = max32(top, 0), rows = min32(top + layer->kernel_rows, layer->rows) - first;
  if (rows < layer->kernel_rows) memset(patch, layer->pad_value, (size_t)layer_depth(layer));
  for (int32_t x = 0; x < layer->kernel_columns && rows > 0; x++)
    memcpy(patch + x * run + (first - top) * channels,
           column + (x * layer->rows + first) * channels, (size_t)(rows * channels));
  return patch;
}

static void convolve(const inkmote_model *model, const inkmote_layer *layer, const int8_t *input,
                     int32_t columns, int8_t *out, int8_t *scratch) {
  int32_t depth = layer_depth(layer), rows = output_rows(layer), lane = 0;
  int32_t column_step = layer->rows * layer->channels,
          row_step = layer->stride_rows * layer->channels;
  inkmote_matrix matrix = matrix_of(model, layer, 0, depth);
  const inkmote_kernels *kernels = inkmote_kernels_for(matrix.rows);
  inkmote_lanes lanes = {
      {NULL}, layer->kernel_columns, layer->kernel_rows * layer->channels, column_step};
  if (layer->pad_rows || lanes.run_bytes == column_step)
    lanes = (inkmote_lanes){{NULL}, 1, depth, 0};
  for (; columns--; input += layer->stride_columns * column_step)
    for (int32_t row = 0; row < rows; row++) {
      lanes.starts[lane] =
          layer->pad_rows
              ? copy_padded_patch(layer, input, row * layer->stride_rows - layer->pad_rows,
                                  scratch + scratch_bytes(depth) + lane * depth)
              : input + row * row_step;
      if (++lane < LANES) continue;
      kernels->multiply(&matrix, &lanes, out, scratch);
      out += LANES * matrix.rows;
      lane = 0;
    }
  if (lane == 0) return;
  while (lane < LANES) lanes.starts[lane++] = lanes.starts[0];
  kernels->multiply(&matrix, &lanes, out, scratch);
}

static void max_pool(const inkmote_layer *layer, const int8_t *input, int32_t columns,
                     int8_t *out) {
  int32_t channels = layer->channels, stride = layer->rows * channels;
  for (; columns--; input += layer->stride_columns * stride)
    for (int32_t row = 0; row < output_rows(layer); row++, out += channels) {
      memset(out, INT8_MIN, (size_t)channels);
      for (int32_t x = 0; x < layer->kernel_columns; x++)
        for (int32_t y = 0; y < layer->kernel_rows; y++) {
          const int8_t *values = input + x * stride + (row * layer->stride_rows + y) * channels;
          for (int32_t channel = 0; channel < channels; channel++)
            out[channel] = (int8_t)max32(out[channel], values[channel]);
        }
    }
}

bool inkmote_native_convolve(const inkmote_reader *reader, const int8_t *tile, bool continues,
                             int8_t *frames) {
  const inkmote_model *model = reader->model;
  const int8_t *input = tile;
  int8_t *output = (int8_t *)reader->engine_memory + lanes_bytes(model);
  int32_t advance = LANES * model->stride, columns = advance + model->halo;
  for (int32_t index = 0; index < model->conv_layers; index++) {
    const inkmote_layer *layer = conv_layer(model, index);
    columns = output_columns(layer, columns);
    advance /= layer->stride_columns;
    int32_t kept = continues ? columns - advance : 0;
    size_t kept_bytes = (size_t)kept * column_bytes(layer);
    size_t shared = kept ? shared_bytes(layer) : 0;
    memmove(output + kept_bytes - shared, output + (size_t)columns * column_bytes(layer) - shared,
            shared);
    input += kept * layer->stride_columns * layer->rows * layer->channels;
    if (layer->weights)
      convolve(model, layer, input, columns - kept, output + kept_bytes, reader->engine_memory);
    else
      max_pool(layer, input, columns - kept, output + kept_bytes);
    input = output;
    output += output_bytes(layer, columns);
  }
  memcpy(frames, input, (size_t)(LANES * lstm_inputs(step_layer(model, 0))));
  return true;
}
