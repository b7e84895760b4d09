/* One line or page: its pixels arrive, it is read, and its result waits to be fetched.
 * Functions return a link_status or a negative inkmote_status. */
#ifndef INKMOTE_JOB_H
#define INKMOTE_JOB_H

#include "port.h"
#include "protocol.h"
#include "stopwatch.h"

typedef struct {
  inkmote_reader reader;
  stopwatch watch;
  const uint8_t *memory;
  const uint8_t *memory_end; /* of what this job uses */
  bool takes_reads;
  inkmote_image image; /* without pixels when prepared columns are coming */
  inkmote_line *lines; /* NULL unless it is a page */
  int32_t line_count;
  uint32_t received;
  uint32_t expected;
  int8_t column[INKMOTE_MAX_HEIGHT];
  inkmote_result result;
  uint32_t result_bytes; /* the characters, then the text, which follows them in memory */
} job;

int job_begin(job *self, const inkmote_reader *reader, const port_board *board,
              const link_begin *request);
int job_take_runs(job *self, uint32_t offset, const uint8_t *runs, const uint8_t *end);
int job_read(job *self, uint32_t index, link_result *result);

#endif
