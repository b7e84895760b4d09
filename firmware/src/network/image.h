/* The model image: named networks, and what was measured about the reader. */
#ifndef INKMOTE_IMAGE_H
#define INKMOTE_IMAGE_H

#include "model.h"

#define INKMOTE_IMAGE_FORMAT 2
#define INKMOTE_MAX_NETWORKS 8
#define INKMOTE_NAME_BYTES 8

typedef struct {
  inkmote_seal seal;
  inkmote_tuning tuning;
  int32_t networks; /* entries that follow */
} inkmote_image_header;

typedef struct {
  char name[INKMOTE_NAME_BYTES]; /* padded with NULs; a name that is not known is passed over */
  uint32_t offset;
  uint32_t bytes;
} inkmote_entry;

/* A network that the image lacks is NULL. */
typedef struct {
  const inkmote_model *reader;
  const inkmote_model *finder;
  inkmote_tuning tuning;
  uint32_t checksum;
} inkmote_contents;

/* Checks all of it. An image of format 1 is one network on its own. */
inkmote_status inkmote_open_image(const void *image, size_t bytes, inkmote_contents *contents);

#endif
