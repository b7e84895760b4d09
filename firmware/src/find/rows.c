/* Each layer keeps its last few input rows as [x][row][channel], so that a patch is one run of
 * bytes, and moving all of it down by a pixel's channels drops the oldest row. Edges are padded as
 * in Keras's "same". */
#include "rows.h"

#include <string.h>

#include "../network/layout.h"

enum { CHUNK = 32, SPILL = 3 }; /* positions an engine is given, and may write beyond those */
enum { FLAT_RUN = 8 };          /* patches that are checked together for being all alike */

static int32_t pad_before(int32_t kernel, int32_t stride) { return (kernel - stride) / 2; }

static int32_t stack_bytes(const inkmote_layer *layer) { return layer->rows * layer->channels; }

static size_t input_bytes(const inkmote_layer *layer, int32_t width) {
  return (size_t)((width + layer->kernel_columns - layer->stride_columns) * stack_bytes(layer));
}

/* Also the slack behind the last input, since engines read whole tiles. */
static size_t output_bytes(const inkmote_model *finder) {
  int32_t bytes = 0;
  for (int32_t index = 0; index < finder->conv_layers; index++) {
    const inkmote_layer *layer = conv_layer(finder, index);
    bytes = max32(bytes, (CHUNK + max32(SPILL, finder->tile_frames)) * layer->outputs);
    bytes = max32(bytes, finder->tile_frames * layer->stride_columns * stack_bytes(layer) + 16);
  }
  return align16((size_t)bytes);
}

size_t inkmote_rows_bytes(const inkmote_model *finder, int32_t width) {
  size_t bytes = output_bytes(finder);
  for (int32_t index = 0; index < finder->conv_layers; index++) {
    bytes += align16(input_bytes(conv_layer(finder, index), width));
    width /= conv_layer(finder, index)->stride_columns;
  }
  return bytes;
}

void inkmote_start_rows(inkmote_rows *rows, inkmote_reader *reader, int32_t width, void *memory,
                        inkmote_take_cells *take, void *context) {
  *rows = (inkmote_rows){.reader = reader, .width = width, .take = take, .context = context};
  rows->outputs = memory;
  for (int32_t index = 0; index < reader->finder->conv_layers; index++) {
    const inkmote_layer *layer = conv_layer(reader->finder, index);
    rows->inputs[index] = rows->outputs;
    rows->received[index] = pad_before(layer->kernel_rows, layer->stride_rows);
    memset(rows->outputs, layer->pad_value, input_bytes(layer, width));
    rows->outputs += align16(input_bytes(layer, width));
    width /= layer->stride_columns;
  }
}

/* Drops the oldest row, and returns the place of the new one's first pixel. */
static int8_t *open_row(inkmote_rows *rows, int32_t index, int32_t width) {
  const inkmote_layer *layer = conv_layer(rows->reader->finder, index);
  int32_t stack = stack_bytes(layer), channels = layer->channels;
  int8_t *first =
      rows->inputs[index] + pad_before(layer->kernel_columns, layer->stride_columns) * stack;
  if (layer->rows > 1) memmove(first, first + channels, (size_t)(width * stack - channels));
  rows->received[index]++;
  return first + stack - channels;
}

static ALWAYS_INLINE void spread(const int8_t *restrict from, int32_t from_step, int32_t count,
                                 size_t bytes, int32_t step, int8_t *restrict to) {
  for (; count--; from += from_step, to += step) memcpy(to, from, bytes);
}

/* The usual sizes are constants, so that their copies are a few moves and not calls. */
static void scatter(const inkmote_layer *layer, const int8_t *from, int32_t from_step,
                    int32_t count, int8_t *to) {
  int32_t step = stack_bytes(layer);
  switch (layer->channels) {
    case 1: spread(from, from_step, count, 1, step, to); break;
    case 16: spread(from, from_step, count, 16, step, to); break;
    case 24: spread(from, from_step, count, 24, step, to); break;
    case 32: spread(from, from_step, count, 32, step, to); break;
    default: spread(from, from_step, count, (size_t)layer->channels, step, to);
  }
}

/* How many of `count` patches are all alike, or else how many come before such a run. */
static int32_t run_length(const inkmote_layer *layer, const int8_t *patch, int32_t count,
                          bool *alike) {
  int32_t step = layer->stride_columns * stack_bytes(layer), depth = layer_depth(layer), length = 0;
  for (int32_t run; length < count; length += run, patch += run * step) {
    run = min32(count - length, FLAT_RUN);
    const int8_t *first = length && *alike ? patch - step : patch;
    size_t bytes = (size_t)(patch - first) + (size_t)((run - 2) * step + depth);
    bool same = run > 1 && first[0] == first[step] && !memcmp(first, first + step, bytes);
    if (length && (same != *alike || (!same && length == CHUNK))) break;
    *alike = same;
  }
  return length;
}

static void convolve_row(inkmote_rows *rows, int32_t index, int32_t width) {
  inkmote_reader *reader = rows->reader;
  const inkmote_layer *layer = conv_layer(reader->finder, index), *next = layer + 1;
  int32_t past = rows->received[index] - layer->kernel_rows, count = width / layer->stride_columns;
  if (past < 0 || past % layer->stride_rows) return;
  bool is_last = index + 1 == reader->finder->conv_layers;
  int8_t *to = is_last ? NULL : open_row(rows, index + 1, count);
  enter_stage(reader, INKMOTE_STAGE_FIND);
  reader->macs += (uint64_t)count * (uint32_t)(layer->outputs * layer_depth(layer));
  for (int32_t done = 0, run; done < count; done += run) {
    const int8_t *patch = rows->inputs[index] + done * layer->stride_columns * stack_bytes(layer);
    bool alike = false;
    run = is_last ? min32(count - done, CHUNK) : run_length(layer, patch, count - done, &alike);
    rows->failed |= !reader->engine->filter(reader, index, patch, alike ? 1 : run, rows->outputs);
    if (is_last)
      rows->take(rows->context, past, done, run, (const inkmote_cell *)rows->outputs);
    else
      scatter(next, rows->outputs, alike ? 0 : layer->outputs, run, to + done * stack_bytes(next));
  }
  if (!is_last) convolve_row(rows, index + 1, count);
}

void inkmote_push_row(inkmote_rows *rows, const int8_t *row) {
  scatter(conv_layer(rows->reader->finder, 0), row, 1, rows->width, open_row(rows, 0, rows->width));
  convolve_row(rows, 0, rows->width);
}

bool inkmote_finish_rows(inkmote_rows *rows) {
  const inkmote_model *finder = rows->reader->finder;
  for (int32_t index = 0, width = rows->width; index < finder->conv_layers; index++) {
    const inkmote_layer *layer = conv_layer(finder, index);
    int32_t padding = layer->kernel_rows - layer->stride_rows;
    for (padding -= pad_before(layer->kernel_rows, layer->stride_rows); padding--;) {
      int8_t *to = open_row(rows, index, width);
      for (int32_t x = 0; x < width; x++, to += stack_bytes(layer))
        memset(to, layer->pad_value, (size_t)layer->channels);
      convolve_row(rows, index, width);
    }
    width /= layer->stride_columns;
  }
  return !rows->failed;
}
