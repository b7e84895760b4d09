#include "stopwatch.h"

#include "crc32.h"
#include "port.h"

void stopwatch_start(stopwatch *watch) { watch->since = port_ticks(); }

void stopwatch_stop(stopwatch *watch) { watch->ticks[watch->stage] += port_ticks() - watch->since; }

static void enter(void *context, inkmote_stage stage) {
  stopwatch *watch = context;
  stopwatch_stop(watch);
  watch->stage = stage;
  port_yield();
  stopwatch_start(watch);
}

static void sum_logits(void *context, const int8_t *logits, int32_t classes) {
  stopwatch *watch = context;
  stopwatch_stop(watch);
  watch->logits_checksum = inkmote_crc32(watch->logits_checksum, logits, (size_t)classes);
  stopwatch_start(watch);
}

void stopwatch_reset(stopwatch *watch, uint32_t logits_checksum) {
  *watch = (stopwatch){.observer = {enter, sum_logits, watch},
                       .stage = INKMOTE_STAGE_PREPARE,
                       .logits_checksum = logits_checksum};
}
