/* inkmote: reads a line of text from pixels. No heap, no globals, no floating point.
 *
 *   static uint8_t memory[INKMOTE_MODEL_MEMORY(800)];
 *   inkmote_reader reader;
 *   inkmote_init(&reader, inkmote_model_image, sizeof inkmote_model_image, &inkmote_native,
 *                memory, sizeof memory);
 *   inkmote_image image = {pixels, width, height, width, INKMOTE_GREY};
 *   inkmote_result result;
 *   if (inkmote_read(&reader, &image, &result) == INKMOTE_OK) puts(result.text);
 */
#ifndef INKMOTE_H
#define INKMOTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define INKMOTE_MAX_SIDE 65535     /* pixels, an image's width or height */
#define INKMOTE_MAX_COLUMNS 262144 /* a line's width once scaled to the model's height */
#define INKMOTE_MAX_CLASSES 1024   /* characters of an alphabet, plus the CTC blank */
#define INKMOTE_CERTAIN 65535      /* the highest confidence */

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
  INKMOTE_TOO_MANY_LINES = -9
} inkmote_status;

typedef enum {
  INKMOTE_GREY = 0,      /* one byte a pixel */
  INKMOTE_RGB565 = 1,    /* two bytes a pixel, low byte first */
  INKMOTE_RGB565_BE = 2, /* high byte first, as camera sensors send it */
  INKMOTE_YUYV = 3       /* Y0 U Y1 V */
} inkmote_format;

/* Pixels that the library reads in place and never copies or changes. */
typedef struct {
  const uint8_t *pixels;
  int32_t width;
  int32_t height;
  int32_t stride; /* bytes from one row to the next */
  inkmote_format format;
} inkmote_image;

typedef struct {
  uint32_t code_point;
  uint16_t confidence; /* 0 to INKMOTE_CERTAIN */
  uint16_t x;          /* pixels from the left edge of the image */
} inkmote_char;

/* Points into the reader's memory: valid until the reader's next call. */
typedef struct {
  const char *text; /* UTF-8 in logical order, NUL-terminated */
  const inkmote_char *chars;
  int32_t char_count;
  uint16_t confidence; /* estimates the chance that the whole line is right */
} inkmote_result;

/* A line of a page. */
typedef struct {
  int32_t x; /* the upright box around it */
  int32_t y;
  int32_t width;
  int32_t height;
  /* The slanted strip that holds it: its top at x, its height, and its fall a pixel in Q16. */
  int32_t top;
  int32_t rows;
  int32_t slope;
} inkmote_line;

typedef struct inkmote_model inkmote_model;
typedef struct inkmote_engine inkmote_engine;
typedef struct inkmote_observer inkmote_observer;

/* Private: where a prepared line lies in its image. Column c starts at x + c * step / 65536. */
typedef struct {
  int32_t x;
  int32_t step;
  int32_t image_width;
  int32_t columns;
} inkmote_placement;

/* Private: a line's characters so far. */
typedef struct {
  inkmote_char *chars;
  int32_t count;
  int32_t next_frame;
  uint16_t last_class;
  uint16_t confidence;
} inkmote_spelling;

/* Allocate it anywhere. Its fields are private. One reader serves one thread at a time. */
typedef struct {
  const inkmote_model *model;
  const inkmote_engine *engine;
  const inkmote_observer *observer;
  void *engine_memory;
  uint8_t *allowed;
  int8_t *work;
  int8_t *frames;
  size_t frame_bytes;
  int8_t *records;
  inkmote_placement placement;
  inkmote_spelling spelling;
  int32_t columns_held;
  int32_t frames_done;
  int32_t window_start;
  int32_t window_end;
  bool engine_keeps_halo;
} inkmote_reader;

/* inkmote's own kernels. inkmote_tflm.h has the TensorFlow Lite Micro engine. */
extern const inkmote_engine inkmote_native;

/* Checks a model image and readies the reader. The image must be 16-byte aligned. The image,
 * the engine and the memory must outlive the reader, which needs no closing. */
inkmote_status inkmote_init(inkmote_reader *reader, const void *model_image, size_t model_bytes,
                            const inkmote_engine *engine, void *memory, size_t memory_bytes);

/* Bytes of memory that lines of up to `columns` need; 0 if the model image is damaged. A line
 * takes about 12 columns a character at a model height of 32. */
size_t inkmote_memory_bytes(const void *model_image, size_t model_bytes,
                            const inkmote_engine *engine, int32_t columns);

/* The widest line that this reader's memory is sure to hold, and to read just as the host does. */
int32_t inkmote_max_columns(const inkmote_reader *reader);

/* Runs the network on a fixed pattern and compares it with the answer in the model image. */
inkmote_status inkmote_self_test(inkmote_reader *reader);

/* Restricts later reads to the characters of a UTF-8 string. NULL or "" allows all again.
 * On an error the restriction stays as it was. */
inkmote_status inkmote_allow(inkmote_reader *reader, const char *characters);

/* Narrows an image to a region of itself, without copying. */
inkmote_status inkmote_crop(inkmote_image *image, int32_t x, int32_t y, int32_t width,
                            int32_t height);

/* Reads one line, dark on light or light on dark. A line past inkmote_max_columns() is read in
 * shorter parts that meet at gaps. If even those do not fit, it gives INKMOTE_TOO_WIDE: it is never
 * squeezed or cut short. */
inkmote_status inkmote_read(inkmote_reader *reader, const inkmote_image *image,
                            inkmote_result *result);

/* Finds a page's lines in reading order: a heading, then column by column. It sets `count` even
 * if that passes `capacity`, which gives INKMOTE_TOO_MANY_LINES. */
inkmote_status inkmote_find_lines(inkmote_reader *reader, const inkmote_image *page,
                                  inkmote_line *lines, int32_t capacity, int32_t *count);

/* Reads one of those lines. Positions count from the left edge of the page. */
inkmote_status inkmote_read_line(inkmote_reader *reader, const inkmote_image *page,
                                 const inkmote_line *line, inkmote_result *result);

/* Finding lines needs this much memory beyond what inkmote_memory_bytes() asks for 0 columns. It
 * borrows the memory of the line's columns, so give the reader the larger of the two. */
size_t inkmote_page_bytes(int32_t width, int32_t height);

/* One English sentence with the cause and the remedy. */
const char *inkmote_explain(inkmote_status status);

#ifdef __cplusplus
}
#endif
#endif
