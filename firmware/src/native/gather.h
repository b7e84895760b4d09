/* For kernels that multiply bytes as they are: copies inputs whole, with zeros after them. */
#ifndef INKMOTE_GATHER_H
#define INKMOTE_GATHER_H

#include "kernels.h"

typedef int8_t byte_block __attribute__((vector_size(BLOCK), aligned(1), may_alias));

/* To gathered[lane][whole_blocks(depth)]. It may write one more block. */
static ALWAYS_INLINE void gather(const inkmote_lanes *lanes, int32_t count, int8_t *gathered) {
  int32_t runs = lanes->runs, bytes = lanes->run_bytes, step = lanes->run_step;
  for (int32_t lane = 0; lane < count; lane++, gathered += whole_blocks(runs * bytes)) {
    const int8_t *from = lanes->starts[lane];
    int8_t *to = gathered;
    for (int32_t run = 0; run < runs; run++, to += bytes) {
      int32_t at = 0;
      do *(byte_block *)(to + at) = *(const byte_block *)(from + run * step + at);
      while ((at += BLOCK) < bytes);
    }
    if (runs * bytes % BLOCK) *(byte_block *)to = (byte_block){0};
  }
}

#endif
