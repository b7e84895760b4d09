/* `inkmote export MODEL --out firmware/app/model` writes the model that this links. */
#include "inkmote_tflm.h"
#include "model/inkmote_model.h"
#include "server.h"

#if defined(INKMOTE_WITH_TFLM) && !defined(INKMOTE_USE_NATIVE)
#define ENGINE inkmote_tflm
#else
#define ENGINE inkmote_native
#endif

void serve_forever(const port_board *board) {
  static server the_server;
  server_init(&the_server, board, inkmote_model_image, sizeof inkmote_model_image, &ENGINE);
  for (;;) server_take(&the_server, port_read());
}
