/* inkmote: finds and reads text in pixels. No heap, no globals, no floating point.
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

#include "inkmote_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* inkmote's own kernels. inkmote_tflm.h has the TensorFlow Lite Micro engine. */
extern const inkmote_engine inkmote_native;

/* Checks a model image and readies the reader. The image must be 16-byte aligned. The image,
 * the engine and the memory must outlive the reader, which needs no closing. Readers may take
 * turns with one memory. */
inkmote_status inkmote_init(inkmote_reader *reader, const void *model_image, size_t model_bytes,
                            const inkmote_engine *engine, void *memory, size_t memory_bytes);

/* Gives the reader another memory, without checking the model again. Its settings stay, and what
 * inkmote_describe() counts starts afresh. One that is too small is refused. */
inkmote_status inkmote_use_memory(inkmote_reader *reader, void *memory, size_t memory_bytes);

/* Bytes of memory that lines of up to `columns` need; 0 if the model image is damaged. A line
 * takes about 12 columns a character at a model height of 32. */
size_t inkmote_memory_bytes(const void *model_image, size_t model_bytes,
                            const inkmote_engine *engine, int32_t columns);

/* Finding text needs this much memory beyond what inkmote_memory_bytes() asks for 0 columns. It
 * borrows the memory of the line's columns, so give the reader the larger of the two. */
size_t inkmote_page_bytes(int32_t width, int32_t height);

/* The widest line that this reader's memory is sure to hold, and to read just as the host does. */
int32_t inkmote_max_columns(const inkmote_reader *reader);

/* Runs each network on a fixed pattern and compares it with the answer in the model image. */
inkmote_status inkmote_self_test(inkmote_reader *reader);

/* Restricts later reads to the characters of a UTF-8 string. NULL or "" allows all again.
 * On an error the restriction stays as it was. */
inkmote_status inkmote_allow(inkmote_reader *reader, const char *characters);

/* Takes literals, classes, \d, \w, \s, the dot, counts, ?, *, +, groups and |, in UTF-8. With a
 * check, NULL stands for that check's usual form. */
inkmote_status inkmote_compile_pattern(inkmote_pattern *pattern, const char *expression,
                                       inkmote_check check);

/* Makes later reads give the likeliest text that matches as a whole and passes the check, or none.
 * The pattern must outlive them. NULL ends that. On an error nothing changes. */
inkmote_status inkmote_use_pattern(inkmote_reader *reader, const inkmote_pattern *pattern);

/* Fixes the polarity of later reads. INKMOTE_EITHER_INK gives the choice back to the model. */
inkmote_status inkmote_expect_ink(inkmote_reader *reader, inkmote_ink ink);

/* Narrows an image to a rectangle of itself, without copying. */
inkmote_status inkmote_crop(inkmote_image *image, int32_t x, int32_t y, int32_t width,
                            int32_t height);

/* Reads an image's one line. If there are more it gives INKMOTE_SEVERAL_LINES, and drops none
 * but a tiny caption on a line that fills the image, as on a number plate.
 * A line past inkmote_max_columns() is read in shorter parts that meet at gaps. If even those do
 * not fit, it gives INKMOTE_TOO_WIDE: it is never squeezed or cut short. */
inkmote_status inkmote_read(inkmote_reader *reader, const inkmote_image *image,
                            inkmote_result *result);

/* The same within four corners. They start at the text's top left and go on to its top right, so
 * they cover turns, perspective and mirrors. NULL is the whole image. */
inkmote_status inkmote_read_region(inkmote_reader *reader, const inkmote_image *image,
                                   const inkmote_point *corners, inkmote_result *result);

/* Finds and reads all the text within four corners, or with NULL in the whole image. */
inkmote_status inkmote_read_page(inkmote_reader *reader, const inkmote_image *image,
                                 const inkmote_point *corners, inkmote_page *page);

/* Copies out a page's lines without their text, to read them again in this frame or later ones.
 * It sets `count` even if that passes `capacity`, which gives INKMOTE_TOO_MANY_LINES. */
inkmote_status inkmote_find_lines(inkmote_reader *reader, const inkmote_image *page,
                                  inkmote_line *lines, int32_t capacity, int32_t *count);

/* Reads one of those lines. Positions count from the left edge of the page. */
inkmote_status inkmote_read_line(inkmote_reader *reader, const inkmote_image *page,
                                 const inkmote_line *line, inkmote_result *result);

/* Calls the observer during later reads; NULL stops that. It must outlive them. */
void inkmote_observe(inkmote_reader *reader, const inkmote_observer *observer);

/* A line that arrives in pieces, already prepared as docs/formats.md describes: begin, feed no
 * more columns than were announced, and finish. */
inkmote_status inkmote_begin(inkmote_reader *reader, const inkmote_placement *placement);
inkmote_status inkmote_feed(inkmote_reader *reader, const int8_t *columns, int32_t count);
inkmote_status inkmote_finish(inkmote_reader *reader, inkmote_result *result);

/* All zeros and "" for a reader whose inkmote_init() failed. */
inkmote_facts inkmote_describe(const inkmote_reader *reader);

/* One English sentence with the cause and the remedy. */
const char *inkmote_explain(inkmote_status status);

/* inkmote_page_bytes() as a constant: the finder's rows, or else the text of a full page. */
#define INKMOTE_PAGE_BYTES(width, height)                                                  \
  INKMOTE_LARGER(INKMOTE_FINDING_BYTES(INKMOTE_FINDER_SPAN(width, height), width, height), \
                 (size_t)(width) * (size_t)(height) / 8 + 4096)
#define INKMOTE_FINDING_BYTES(span, width, height) \
  (INKMOTE_LARGER(84 * (size_t)(span) + (size_t)(width) * (size_t)(height) / 90, 8000) - 8000)
/* A wide, low image is walked along its length, which takes less memory. */
#define INKMOTE_FINDER_SPAN(width, height) \
  ((width) > 480 && (width) > 2 * (height) ? (height) : (width))
#define INKMOTE_LARGER(a, b) ((a) > (b) ? (a) : (b))

#ifdef __cplusplus
}
#endif
#endif
