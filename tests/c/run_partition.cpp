// Runs the esp32_partition sketch on the host, with the standard input written to erased flash.
#include "arduino.h"
#include "esp32_partition/esp32_partition.ino"

int main() {
  std::memset(flash, 0xFF, sizeof flash);
  if (std::fread(flash, 1, sizeof flash, stdin) == sizeof flash) return 1;
  setup();
}
