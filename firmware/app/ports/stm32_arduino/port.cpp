// Any STM32 that the Arduino core supports. On a Nucleo, Serial is the ST-LINK's virtual port.
#include "../../port.h"

#include <Arduino.h>

#include "../../protocol.h"

// PlatformIO finds a library by the headers that the project names.
#include "inkmote_tflm.h"

static uint8_t memory[PORT_MEMORY_KB * 1024];

uint8_t port_read(void) {
  while (!Serial.available()) continue;
  return static_cast<uint8_t>(Serial.read());
}

void port_write(const uint8_t *bytes, size_t count) { Serial.write(bytes, count); }

uint32_t port_ticks(void) { return dwt_getCycles(); }

void port_yield(void) {}

uint32_t port_other_ram(void) { return 0; }

void setup() {
  Serial.begin(LINK_BAUD);
  dwt_init();
}

void loop() {
  const port_board board = {PORT_NAME, false, SystemCoreClock, 0, memory, sizeof memory, nullptr};
  serve_forever(&board);
}
