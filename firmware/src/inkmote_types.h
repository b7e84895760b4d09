/* The types of inkmote.h. */
#ifndef INKMOTE_TYPES_H
#define INKMOTE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define INKMOTE_MAX_SIDE 65535     /* pixels, an image's width or height */
#define INKMOTE_MAX_HEIGHT 96      /* of a prepared column */
#define INKMOTE_MAX_COLUMNS 262144 /* a line's width once scaled to the model's height */
#define INKMOTE_MAX_CLASSES 1024   /* characters of an alphabet, plus the CTC blank */
#define INKMOTE_PATTERN_POSITIONS \
  64                              /* characters and classes of a pattern, with counts written out */
#define INKMOTE_PATTERN_RANGES 40 /* different characters and ranges that it names */
#define INKMOTE_LONGEST_MATCH 96
#define INKMOTE_CERTAIN 65535 /* the highest confidence */

typedef enum {
  INKMOTE_OK = 0,
  INKMOTE_BAD_IMAGE = -1,
  INKMOTE_BAD_MODEL = -2,
  INKMOTE_MODEL_VERSION = -3,
  INKMOTE_NO_MEMORY = -4,
  INKMOTE_TOO_WIDE = -5,
  INKMOTE_ENGINE_FAILED = -6,
  INKMOTE_NOT_IN_ALPHABET = -7,
  INKMOTE_SELF_TEST_FAILED = -8,
  INKMOTE_TOO_MANY_LINES = -9,
  INKMOTE_SEVERAL_LINES = -10,
  INKMOTE_NO_FINDER = -11,
  INKMOTE_OUT_OF_ORDER = -12,
  INKMOTE_BAD_REGION = -13,
  INKMOTE_BAD_PATTERN = -14,
  INKMOTE_PATTERN_TOO_LARGE = -15,
  INKMOTE_PLAIN_REFERENCE = -16,
  INKMOTE_OTHER_SIZE = -17
} inkmote_status;

typedef enum {
  INKMOTE_GREY = 0,      /* one byte a pixel */
  INKMOTE_RGB565 = 1,    /* two bytes a pixel, low byte first */
  INKMOTE_RGB565_BE = 2, /* high byte first, as camera sensors send it */
  INKMOTE_YUYV = 3       /* Y0 U Y1 V */
} inkmote_format;

typedef enum { INKMOTE_EITHER_INK, INKMOTE_DARK_INK, INKMOTE_LIGHT_INK } inkmote_ink;

typedef enum {
  INKMOTE_NO_CHECK,
  INKMOTE_LUHN, /* payment cards and IMEIs */
  INKMOTE_EAN,  /* also UPC, GTIN and SSCC */
  INKMOTE_IBAN,
  INKMOTE_ISO_6346, /* shipping containers */
  INKMOTE_PASSPORT  /* a machine-readable line with check digits */
} inkmote_check;

/* Pixels that the library reads in place and never copies or changes. */
typedef struct {
  const uint8_t *pixels;
  int32_t width;
  int32_t height;
  int32_t stride; /* bytes from one row to the next */
  inkmote_format format;
} inkmote_image;

typedef struct {
  int32_t x;
  int32_t y;
} inkmote_point;

typedef struct {
  uint32_t code_point;
  uint16_t confidence; /* 0 to INKMOTE_CERTAIN */
  uint16_t x;          /* pixels from the left edge of the image */
} inkmote_char;

/* Private: a band of the image, in 1/256 pixel. Each edge is the parabola through its points at
 * the start, the middle and the end of the text. */
typedef struct {
  inkmote_point top[3];
  inkmote_point bottom[3];
} inkmote_strip;

/* Private: how well the ink reads when nothing is restricted. Spaces are not counted. */
typedef struct {
  int32_t signs;
  int32_t unknown; /* of the signs */
  int32_t doubt;   /* the errors to expect, in 1/256 */
} inkmote_evidence;

/* Points into the reader's memory: valid until the next call of a reader with that memory. */
typedef struct {
  const char *text; /* UTF-8 in logical order, NUL-terminated */
  const inkmote_char *chars;
  int32_t char_count;
  uint16_t confidence; /* estimates the chance that the whole text is right */
  bool matched;        /* with a pattern: if not, the text is empty */
  inkmote_evidence evidence;
} inkmote_result;

/* A line of a page. The cells of a table's row make one line. */
typedef struct {
  int32_t x; /* the upright box around it, within the image */
  int32_t y;
  int32_t width;
  int32_t height;
  inkmote_point corners[4]; /* from the text's top left on to its top right */
  inkmote_result result;
  inkmote_strip band; /* private */
  int32_t ink;        /* an inkmote_ink */
} inkmote_line;

typedef struct {
  inkmote_result result;     /* the lines, joined by newlines */
  const inkmote_line *lines; /* in reading order, and valid as long as the result */
  int32_t line_count;
  bool crowded; /* more looked like text than the limit allows, so the least likely was left out */
} inkmote_page;

/* Where a prepared line lies in its image. Column c starts at x + c * step / 65536. */
typedef struct {
  int32_t x;
  int32_t step;
  int32_t image_width;
  int32_t columns;
} inkmote_placement;

typedef enum {
  INKMOTE_STAGE_PREPARE,
  INKMOTE_STAGE_CONVOLUTION,
  INKMOTE_STAGE_LSTM,
  INKMOTE_STAGE_HEAD,
  INKMOTE_STAGE_DECODE,
  INKMOTE_STAGE_FIND,
  INKMOTE_STAGES
} inkmote_stage;

/* To time the stages, feed a watchdog or check the logits. Either function may be NULL. */
typedef struct inkmote_observer {
  void (*enter)(void *context, inkmote_stage stage); /* at least every few milliseconds */
  /* Window by window, each from its last frame to its first. */
  void (*logits)(void *context, const int8_t *logits, int32_t classes);
  void *context;
} inkmote_observer;

typedef struct {
  const char *engine;
  uint32_t checksum; /* the model image's identity */
  int32_t height;    /* of a prepared column */
  uint64_t macs;     /* the networks' nominal multiply-accumulates so far */
  size_t peak_bytes; /* the least memory with which all reads so far would have been the same */
} inkmote_facts;

/* All that follows is private. */

typedef struct inkmote_model inkmote_model;
typedef struct inkmote_engine inkmote_engine;
typedef struct inkmote_plan inkmote_plan;

typedef struct {
  uint64_t positions;
  uint32_t low;
  uint32_t high;
} inkmote_range;

typedef struct {
  int32_t parsed_bytes; /* after an error, how far it got */
  int32_t check;
  int32_t position_count;
  int32_t range_count;
  uint64_t first;
  uint64_t last;
  uint64_t negated; /* positions that take what their ranges do not */
  uint64_t follow[INKMOTE_PATTERN_POSITIONS];
  inkmote_range ranges[INKMOTE_PATTERN_RANGES];
} inkmote_pattern;

/* How a model wants its lines. */
typedef struct {
  int32_t height;
  int32_t mirrored;
  int32_t whole_image; /* take the crop as it is, instead of looking for the text in it */
  int32_t ink;
} inkmote_settings;

#define INKMOTE_KNOTS 9

typedef struct {
  int32_t band_percent; /* of the capitals' height, if it trained on the finder's strips; else 0 */
  /* The true chance where the network's is 0, 1/2, 3/4, ... 127/128 and 1. All 0 for its own. */
  int32_t calibration[INKMOTE_KNOTS];
} inkmote_tuning;

/* Where CTC's collapse of a path into characters stands. */
typedef struct {
  uint16_t last_class;
  uint16_t confidence;
} inkmote_path;

/* A line's characters so far. */
typedef struct {
  inkmote_char *chars;
  int32_t count;
  int32_t next_frame;
  inkmote_path allowed;
  inkmote_path free;
  inkmote_evidence evidence;
} inkmote_transcript;

/* Allocate it anywhere. One reader serves one thread at a time. */
typedef struct {
  const inkmote_observer *observer;
  const inkmote_model *model;
  const inkmote_model *finder;
  const inkmote_engine *engine;
  uint32_t checksum;
  inkmote_settings settings;
  inkmote_tuning tuning;
  uint8_t allowed[128]; /* a bit for each class */
  bool restricted;
  const inkmote_pattern *pattern;
  /* The host's way to read a planned line with something other than the engine. */
  int (*delegate)(void *context, const inkmote_plan *plan, inkmote_result *result);
  void *delegate_context;
  bool delegate_looks_ahead; /* it is first shown a page's likely plans, with no result */
  uint64_t macs;
  size_t peak_bytes;
  void *engine_memory;
  int8_t *work;
  int8_t *frames;
  int8_t *end;  /* of the memory */
  int8_t *kept; /* from here to the end lies what outlasts a line */
  int8_t *records;
  inkmote_placement placement;
  inkmote_transcript transcript;
  int32_t columns_due; /* -1 between lines */
  int32_t columns_held;
  int32_t frames_done;
  int32_t window_start;
  int32_t window_end;
  bool engine_keeps_halo;
} inkmote_reader;

#ifdef __cplusplus
}
#endif
#endif
