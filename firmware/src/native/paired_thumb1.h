#ifndef INKMOTE_PAIRED_THUMB1_H
#define INKMOTE_PAIRED_THUMB1_H

#include "kernels.h"

/* sums[row][lane] = bias + product, for paired inputs. Each row starts at a multiple of 4. */
void inkmote_thumb1_rows(const inkmote_matrix *matrix, const uint32_t *inputs, int32_t *sums);

/* Adds each of four rows' product with the vector to its sum. The depth is a multiple of 8. */
void inkmote_thumb1_four_rows(const int8_t *const *rows, const int8_t *vector, int32_t depth,
                              int32_t *sums);

#endif
