// Runs the esp32_camera sketch on the host, once for each scene on the standard input.
#include "arduino.h"
#include "esp32_camera/esp32_camera.ino"

int main() {
  setup();
  while (std::fread(scene, sizeof scene, 1, stdin)) loop();
}
