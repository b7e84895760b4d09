version: "0.1.0"
description: OCR for microcontrollers
license: Apache-2.0
dependencies:
  idf: ">=5.1"
  espressif/esp-tflite-micro: "1.4.0"
  # A model image sizes the arena for the scratch buffers of this version.
  espressif/esp-nn: "==1.2.3"
files:
  exclude: ["app/**/*", "esphome/**/*", "platform/**/*"]
