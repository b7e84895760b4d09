/* `inkmote export MODEL --out firmware/app/model` writes the model that this links. */
#include "inkmote_tflm.h"
#include "model/inkmote_model.h"
#include "server.h"

#if defined(INKMOTE_USE_TFLM)
static const inkmote_engine *const engines[] = {&inkmote_tflm, NULL};
#elif defined(INKMOTE_WITH_TFLM) && !defined(INKMOTE_USE_NATIVE)
static const inkmote_engine *const engines[] = {&inkmote_tflm, &inkmote_native, NULL};
#else
static const inkmote_engine *const engines[] = {&inkmote_native, NULL};
#endif

void serve_forever(const port_board *board) {
  static server the_server;
  server_init(&the_server, board, inkmote_model_image, sizeof inkmote_model_image, engines);
  for (;;) server_take(&the_server, port_read());
}
