/* Setting a reader up. */
#include "network/image.h"
#include "network/layout.h"

static inkmote_status open_reader(const void *image, size_t bytes, const inkmote_engine *engine,
                                  inkmote_reader *reader) {
  inkmote_contents contents;
  inkmote_status status = inkmote_open_image(image, bytes, &contents);
  if (status != INKMOTE_OK) return status;
  if (!contents.reader) return INKMOTE_BAD_MODEL;
  *reader = (inkmote_reader){.model = contents.reader,
                             .finder = contents.finder,
                             .engine = engine,
                             .checksum = contents.checksum,
                             .settings = contents.reader->input,
                             .tuning = contents.tuning,
                             .columns_due = -1};
  return INKMOTE_OK;
}

size_t inkmote_memory_bytes(const void *model_image, size_t model_bytes,
                            const inkmote_engine *engine, int32_t columns) {
  inkmote_reader reader;
  if (open_reader(model_image, model_bytes, engine, &reader) != INKMOTE_OK) return 0;
  return inkmote_bytes_for(&reader, clamp32(columns, 0, INKMOTE_MAX_COLUMNS));
}

inkmote_status inkmote_use_memory(inkmote_reader *reader, void *memory, size_t bytes) {
  if (!reader->model) return INKMOTE_BAD_MODEL;
  if (!memory || bytes < inkmote_bytes_for(reader, 0)) return INKMOTE_NO_MEMORY;
  reader->macs = 0;
  return inkmote_divide_memory(reader, memory, bytes);
}

inkmote_status inkmote_init(inkmote_reader *reader, const void *model_image, size_t model_bytes,
                            const inkmote_engine *engine, void *memory, size_t bytes) {
  inkmote_status status = open_reader(model_image, model_bytes, engine, reader);
  if (status == INKMOTE_OK) status = inkmote_use_memory(reader, memory, bytes);
  if (status != INKMOTE_OK) *reader = (inkmote_reader){.columns_due = -1};
  return status;
}

inkmote_status inkmote_allow(inkmote_reader *reader, const char *characters) {
  if (!reader->model) return INKMOTE_BAD_MODEL;
  inkmote_decoder decoder = inkmote_decoder_of(reader);
  inkmote_status status =
      inkmote_parse_allowed(&decoder, characters ? characters : "", reader->allowed);
  if (status == INKMOTE_OK) reader->restricted = characters && *characters;
  return status;
}

inkmote_status inkmote_use_pattern(inkmote_reader *reader, const inkmote_pattern *pattern) {
  if (!reader->model) return INKMOTE_BAD_MODEL;
  inkmote_decoder decoder = inkmote_decoder_of(reader);
  inkmote_status status = pattern ? inkmote_check_pattern(&decoder, pattern) : INKMOTE_OK;
  if (status == INKMOTE_OK) reader->pattern = pattern;
  return status;
}

inkmote_status inkmote_expect_ink(inkmote_reader *reader, inkmote_ink ink) {
  if (!reader->model) return INKMOTE_BAD_MODEL;
  if ((unsigned)ink > INKMOTE_LIGHT_INK) return INKMOTE_BAD_IMAGE;
  reader->settings.ink = ink == INKMOTE_EITHER_INK ? reader->model->input.ink : (int32_t)ink;
  return INKMOTE_OK;
}

void inkmote_observe(inkmote_reader *reader, const inkmote_observer *observer) {
  reader->observer = observer;
}

inkmote_facts inkmote_describe(const inkmote_reader *reader) {
  return (inkmote_facts){reader->engine ? reader->engine->name : "", reader->checksum,
                         reader->settings.height, reader->macs, reader->peak_bytes};
}
