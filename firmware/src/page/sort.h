/* Not qsort, which may use the heap, and orders equal items differently in each C library. */
#ifndef INKMOTE_SORT_H
#define INKMOTE_SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef bool inkmote_precedes(const void *a, const void *b);

void inkmote_sort(void *items, int32_t count, size_t size, inkmote_precedes *precedes);

#endif
