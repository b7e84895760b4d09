/* One line or page: its pixels arrive, it is read, and its result waits to be fetched.
 * Functions return a link_status or a negative inkmote_status. */
#ifndef INKMOTE_JOB_H
#define INKMOTE_JOB_H

#include "port.h"
#include "protocol.h"
#include "stopwatch.h"

/* The board's memory holds what the host sends, and the reader has the rest. */
typedef struct {
  link_begin request;
  inkmote_reader reader;
  stopwatch watch;
  uint8_t *memory;
  inkmote_pattern *pattern; /* behind what is stored, if there is one */
  size_t other_bytes;       /* those two together */
  uint32_t stored_bytes;
  size_t reader_bytes;
  bool takes_reads;
  uint32_t received;
  uint32_t expected;
  int8_t column[INKMOTE_MAX_HEIGHT];
  inkmote_page page;
  uint32_t result_bytes; /* the characters, then the text, which follows them in memory */
} job;

int job_begin(job *self, const inkmote_reader *fresh, const port_board *board,
              const link_begin *request);
int job_take_runs(job *self, uint32_t offset, const uint8_t *runs, const uint8_t *end);
int job_read(job *self, link_result *result);

#endif
