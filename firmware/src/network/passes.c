/* The second half of a read: each BiLSTM layer passes over a window's records, then the head. */
#include <string.h>

#include "layout.h"

typedef struct {
  inkmote_reader *reader;
  inkmote_block_layout layout;
  inkmote_decoder decoder;
  int32_t frames;
} pass;

static int8_t *record_of(const pass *line, int32_t frame) {
  return line->reader->records + (size_t)frame * line->layout.record_bytes;
}

static int8_t *forward_of(const pass *line, int32_t frame) {
  return record_of(line, line->frames) + (size_t)frame * line->layout.forward_bytes;
}

/* `joined` holds both directions' outputs for frames `last`, `last` - 1, ... */
static bool classify_block(const pass *line, const int8_t *joined, int32_t last, int32_t count) {
  const inkmote_reader *reader = line->reader;
  const inkmote_observer *observer = reader->observer;
  int8_t *logits = reader->work + line->layout.logits;
  enter_stage(reader, INKMOTE_STAGE_HEAD);
  if (!reader->engine->classify(reader, joined, count, logits)) return false;
  enter_stage(reader, INKMOTE_STAGE_DECODE);
  for (int32_t index = 0; index < count; index++, logits += line->decoder.classes) {
    inkmote_rank_classes(&line->decoder, logits, record_of(line, last - index));
    if (observer && observer->logits)
      observer->logits(observer->context, logits, line->decoder.classes);
  }
  return true;
}

static bool run_step(const pass *line, int32_t step) {
  const inkmote_reader *reader = line->reader;
  const inkmote_layer *layer = step_layer(reader->model, step);
  size_t units = (size_t)lstm_units(layer);
  bool backward = step % 2, last_step = step + 1 == step_count(reader->model);
  int32_t direction = backward ? -1 : 1;
  inkmote_block block = {step, 0, reader->work + line->layout.inputs,
                         reader->work + line->layout.outputs, (int16_t *)(void *)reader->work};
  memset(reader->work, 0, line->layout.bytes);
  for (int32_t done = 0; done < line->frames; done += block.count) {
    int32_t first = backward ? line->frames - 1 - done : done;
    enter_stage(reader, INKMOTE_STAGE_LSTM);
    block.count = min32(INKMOTE_BLOCK, line->frames - done);
    for (int32_t index = 0; index < block.count; index++)
      memcpy(block.inputs + index * layer->channels, record_of(line, first + index * direction),
             (size_t)lstm_inputs(layer));
    if (!reader->engine->recur(reader, &block)) return false;
    const int8_t *h = block.outputs;
    for (int32_t index = 0; index < block.count; index++) {
      int32_t frame = first + index * direction;
      h += units;
      if (backward) {
        int8_t *joined =
            last_step ? block.inputs + 2 * units * (size_t)index : record_of(line, frame);
        memcpy(joined, forward_of(line, frame), units);
        memcpy(joined + units, h, units);
      } else {
        memcpy(forward_of(line, frame), h, units);
      }
    }
    memcpy(block.outputs, h, units);
    if (last_step && !classify_block(line, block.inputs, first, block.count)) return false;
  }
  return true;
}

bool inkmote_classify_window(inkmote_reader *reader) {
  pass line = {reader, inkmote_lay_out_block(reader->model), inkmote_decoder_of(reader),
               reader->window_end - reader->window_start};
  for (int32_t step = 0; step < step_count(reader->model); step++)
    if (!run_step(&line, step)) return false;
  return true;
}
