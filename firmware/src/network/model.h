/* One network of a model image, read in place. docs/formats.md specifies it. Offsets count from
 * its start. A finder is a network without LSTM layers. */
#ifndef INKMOTE_MODEL_FORMAT_H
#define INKMOTE_MODEL_FORMAT_H

#include "../prepare/prepare.h"

#define INKMOTE_MODEL_MAGIC 0x4D4B4E49 /* "INKM" */
#define INKMOTE_NETWORK_FORMAT 1
#define INKMOTE_MAX_FINDER_LAYERS 10
#define INKMOTE_MAX_CONV_LAYERS 24
#define INKMOTE_MAX_LSTM_LAYERS 4
#define INKMOTE_MAX_DEPTH 16384 /* inputs to one output */
#define INKMOTE_WEIGHT_SLACK 32 /* kernels read whole vectors past the last row */
#define INKMOTE_MAX_OUTPUTS 4096
#define INKMOTE_MAX_PAD 8
#define INKMOTE_MAX_STRIDE 32
#define INKMOTE_MAX_HALO 256
#define INKMOTE_MAX_SHIFT 22
#define INKMOTE_MAX_BIAS 0x1FFFFFFF

typedef struct {
  uint32_t magic;
  uint32_t format;
  uint32_t bytes;
  uint32_t checksum; /* of all that follows it */
} inkmote_seal;

struct inkmote_model {
  inkmote_seal seal;
  uint32_t self_test;
  inkmote_settings input;
  int32_t channels;
  int32_t stride; /* columns from one frame to the next */
  int32_t halo;   /* columns that a frame sees beyond its own */
  int32_t tile_frames;
  int32_t conv_layers;
  int32_t lstm_layers;
  int32_t classes;
  uint32_t tflm_arena;
  uint32_t tflm_filter_copies; /* more arena, for kernels that rearrange filters in RAM */
  uint32_t alphabet;           /* a code point for each class; class 0 is the blank */
  uint32_t tables;
  uint32_t layers; /* convolutions and pools, then forward and backward LSTMs, then the head */
  uint32_t graphs; /* the CNN tile, then one for each remaining layer; a finder has one a layer */
};

/* An LSTM step and the head are 1x1 convolutions. An LSTM's channels are its input, then h. */
typedef struct {
  int32_t rows;
  int32_t channels;
  int32_t outputs;
  int32_t kernel_rows;
  int32_t kernel_columns;
  int32_t stride_rows;
  int32_t stride_columns;
  int32_t pad_rows;
  int32_t pad_value;
  uint32_t weights; /* inside a graph, as [output][column][row][channel]; 0 for a max pool */
  uint32_t scalings;
} inkmote_layer;

/* TFLM's requantization of one output, with both zero points folded in. */
typedef struct {
  int32_t bias;
  int32_t multiplier;
  int32_t offset; /* (zero point << shift) + half of the last place */
  int32_t shift;
} inkmote_scaling;

typedef struct {
  uint32_t offset;
  uint32_t bytes;
} inkmote_graph;

typedef struct {
  int16_t gate_sigmoid[256]; /* Q15, indexed by the int8 gate + 128 */
  int16_t gate_tanh[256];
  uint16_t sigmoid[256]; /* Q16 at steps of 1/24, from which the cell's tanh is interpolated */
  uint16_t odds[256];    /* Q15 odds of a logit that is this far below the best */
} inkmote_tables;

/* Checks everything that the driver and the native engine rely on, but not the checksum. */
bool inkmote_check_network(const inkmote_model *model, size_t bytes);

/* The network's multiply-accumulates for one frame, without halos or padding of tiles. */
uint64_t inkmote_frame_macs(const inkmote_model *model);

#endif
