/* The checksums of each network's outputs for a fixed pattern. */
#ifndef INKMOTE_SELF_TEST_H
#define INKMOTE_SELF_TEST_H

#include "inkmote.h"

inkmote_status inkmote_test_reader(inkmote_reader *reader, uint32_t *checksum);
inkmote_status inkmote_test_finder(inkmote_reader *reader, uint32_t *checksum);

#endif
