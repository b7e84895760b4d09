/* Observes a read: times its stages, sums its logits, and lets the board breathe. */
#ifndef INKMOTE_STOPWATCH_H
#define INKMOTE_STOPWATCH_H

#include "inkmote.h"

typedef struct {
  inkmote_observer observer;
  uint64_t ticks[INKMOTE_STAGES];
  uint32_t logits_checksum;
  uint32_t since;
  inkmote_stage stage;
} stopwatch;

void stopwatch_reset(stopwatch *watch, uint32_t logits_checksum);
void stopwatch_start(stopwatch *watch);
void stopwatch_stop(stopwatch *watch);

#endif
