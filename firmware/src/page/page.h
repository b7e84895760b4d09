#ifndef INKMOTE_PAGE_H
#define INKMOTE_PAGE_H

#include "../inkmote.h"

/* inkmote_find_lines() without a reader. `scratch` is inkmote_page_bytes() long, 4-byte aligned. */
inkmote_status inkmote_split_page(const inkmote_image *page, bool mirrored, void *scratch,
                                  inkmote_line *lines, int32_t capacity, int32_t *count);

#endif
