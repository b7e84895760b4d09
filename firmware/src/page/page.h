/* What reading a crop and reading a page share. */
#ifndef INKMOTE_PAGE_H
#define INKMOTE_PAGE_H

#include "../pixels/view.h"

/* Checks the arguments, and frees what the last read kept. */
inkmote_status inkmote_open_view(inkmote_reader *reader, const inkmote_image *image,
                                 const inkmote_point *corners, inkmote_view *view);

/* inkmote_read_region(), which also says how the line was read. A flat image has no `ink`. */
inkmote_status inkmote_read_crop(inkmote_reader *reader, const inkmote_image *image,
                                 const inkmote_point *corners, inkmote_line *line);

#endif
