/* Reading in steps, for a line that arrives in pieces: begin, feed its columns, finish. */
#ifndef INKMOTE_STREAM_H
#define INKMOTE_STREAM_H

#include "../prepare/prepare.h"

#define INKMOTE_WINDOW_FRAMES 384 /* the most that the LSTM sees at once */
#define INKMOTE_OVERLAP_FRAMES 48

typedef enum {
  INKMOTE_STAGE_PREPARE,
  INKMOTE_STAGE_CONVOLUTION,
  INKMOTE_STAGE_LSTM,
  INKMOTE_STAGE_HEAD,
  INKMOTE_STAGE_DECODE,
  INKMOTE_STAGES
} inkmote_stage;

/* Set reader->observer to time the stages, feed a watchdog or check the logits. */
struct inkmote_observer {
  void (*enter)(void *context, inkmote_stage stage);
  /* Window by window, each from its last frame to its first. */
  void (*logits)(void *context, const int8_t *logits, int32_t classes);
  void *context;
};

/* The frames that a line of `columns` makes. */
int32_t inkmote_frame_count(int32_t columns, int32_t stride);

inkmote_status inkmote_begin(inkmote_reader *reader, const inkmote_placement *placement);

/* Takes the line's next prepared columns; no more in all than were announced. */
inkmote_status inkmote_feed(inkmote_reader *reader, const int8_t *columns, int32_t count);

/* Begins, and feeds an image, or one line of it. The image is not needed afterwards. */
inkmote_status inkmote_feed_image(inkmote_reader *reader, const inkmote_image *image,
                                  const inkmote_line *line);

inkmote_status inkmote_finish(inkmote_reader *reader, inkmote_result *result);

/* The end of the memory that feeding uses, and of all that a line uses. An image may lie in the
 * reader's own memory, past the first. */
void *inkmote_end_of_feeding(const inkmote_reader *reader, int32_t columns);
void *inkmote_end_of_line(const inkmote_reader *reader, int32_t columns);

/* The checksum of the logits for the self-test's pattern. */
inkmote_status inkmote_pattern_checksum(inkmote_reader *reader, uint32_t *checksum);

#endif
