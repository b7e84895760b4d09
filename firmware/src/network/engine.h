/* What the driver asks of an engine: run this stage on these buffers. */
#ifndef INKMOTE_ENGINE_H
#define INKMOTE_ENGINE_H

#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

#define INKMOTE_BLOCK 4                /* frames that the LSTM and the head get at a time */
#define INKMOTE_TFLM_OBJECT_BYTES 5120 /* room for the resolver and the interpreters */

/* Consecutive frames for one LSTM, in the order in which it steps through them. */
typedef struct {
  int32_t step;
  int32_t count;
  int8_t *inputs;  /* [INKMOTE_BLOCK][layer channels]: the input, then room for h */
  int8_t *outputs; /* [INKMOTE_BLOCK + 1][units]: h before the block, then after each frame */
  int16_t *cell;
} inkmote_block;

struct inkmote_engine {
  const char *name;
  size_t (*memory_bytes)(const inkmote_model *model);
  int32_t (*tile_frames)(const inkmote_model *model);
  /* May be NULL. The memory is 16-byte aligned, and the engine's alone until it is
   * started with another network. */
  bool (*start)(const inkmote_model *model, void *memory);
  /* A tile's columns, halo included, to its frames. `continues` says that it follows the last. */
  bool (*convolve)(const inkmote_reader *reader, const int8_t *tile, bool continues,
                   int8_t *frames);
  bool (*recur)(const inkmote_reader *reader, const inkmote_block *block);
  /* Both buffers have room for a whole block. */
  bool (*classify)(const inkmote_reader *reader, const int8_t *frames, int32_t count,
                   int8_t *logits);
  /* A layer of the finder, at `count` positions along a row. It may read a whole tile, and write
   * three positions more. */
  bool (*filter)(const inkmote_reader *reader, int32_t layer, const int8_t *input, int32_t count,
                 int8_t *out);
  /* Only for the stages below: runs one .tflite graph. `cell` is NULL, or is read and written. */
  bool (*invoke)(const inkmote_model *model, void *memory, int32_t graph, const int8_t *input,
                 int8_t *output, int16_t *cell);
};

/* The stages of any engine that interprets the model's graphs. */
size_t inkmote_graph_memory_bytes(const inkmote_model *model);
int32_t inkmote_graph_tile_frames(const inkmote_model *model);
bool inkmote_graph_convolve(const inkmote_reader *reader, const int8_t *tile, bool continues,
                            int8_t *frames);
bool inkmote_graph_recur(const inkmote_reader *reader, const inkmote_block *block);
bool inkmote_graph_classify(const inkmote_reader *reader, const int8_t *frames, int32_t count,
                            int8_t *logits);
bool inkmote_graph_filter(const inkmote_reader *reader, int32_t layer, const int8_t *input,
                          int32_t count, int8_t *out);

#ifdef __cplusplus
}
#endif
#endif
