// One frame's way from the camera's bytes to values. It touches nothing of ESPHome's main loop, so
// another thread may run it.
#pragma once

#include <memory>

#include "esphome/components/camera/camera.h"
#include "inkmote/inkmote_model_fields.h"

namespace esphome::inkmote {

// Why no field has a value: a word for the status sensors, and a sentence for the log.
struct Fault {
  const char *status;
  const char *explanation;
};

struct Reading {
  void run();

  std::shared_ptr<camera::CameraImage> image;
  inkmote_image raw;  // the size and format of its bytes; with no width, they are JPEG
  uint32_t seconds;
  inkmote_field_state states[INKMOTE_MODEL_FIELD_COUNT];
  inkmote_value values[INKMOTE_MODEL_FIELD_COUNT];
  Fault fault;  // all null if there is none

 protected:
  Fault read_raw_();
  Fault read_jpeg_();
  Fault read_fields_(const inkmote_image &frame);

  bool passed_self_test_;
};

}  // namespace esphome::inkmote
