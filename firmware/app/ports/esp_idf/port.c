/* ESP32, ESP32-S3 and ESP32-C3. It listens on UART0 and on native USB, and answers where asked. */
#include "../../port.h"

#include "../../protocol.h"
#include "driver/uart.h"
#include "esp_cpu.h"
#include "esp_heap_caps.h"
#include "esp_rom_sys.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"
#include "soc/soc_caps.h"

#if SOC_USB_SERIAL_JTAG_SUPPORTED
#include "driver/usb_serial_jtag.h"
#endif

#ifdef PORT_HAS_CAMERA
#include "camera_port.h"
#endif

enum { BUFFER_BYTES = 512, WORK_BETWEEN_RESTS_MS = 1000, USB_WRITE_MS = 100 };

static uint8_t received[BUFFER_BYTES];
static int received_count, next_received;
static TickType_t last_rest;

#if SOC_USB_SERIAL_JTAG_SUPPORTED
static bool on_usb;
#endif

/* Waits a tick for the link last used, then looks at the other. */
static int receive(void) {
#if SOC_USB_SERIAL_JTAG_SUPPORTED
  int from_usb = usb_serial_jtag_read_bytes(received, sizeof received, on_usb);
  if (from_usb > 0) {
    on_usb = true;
    return from_usb;
  }
  if (uart_read_bytes(UART_NUM_0, received, 1, !on_usb) < 1) return 0;
  on_usb = false;
#else
  if (uart_read_bytes(UART_NUM_0, received, 1, portMAX_DELAY) < 1) return 0;
#endif
  int more = uart_read_bytes(UART_NUM_0, received + 1, sizeof received - 1, 0);
  return 1 + (more > 0 ? more : 0);
}

uint8_t port_read(void) {
  while (next_received == received_count) {
    port_yield();
    received_count = receive();
    next_received = 0;
  }
  return received[next_received++];
}

void port_write(const uint8_t *bytes, size_t count) {
#if SOC_USB_SERIAL_JTAG_SUPPORTED
  if (on_usb) {
    usb_serial_jtag_write_bytes(bytes, count, pdMS_TO_TICKS(USB_WRITE_MS));
    return;
  }
#endif
  uart_write_bytes(UART_NUM_0, bytes, count);
}

/* The counter belongs to a core, and the main task is pinned to one. */
uint32_t port_ticks(void) { return esp_cpu_get_cycle_count(); }

/* The idle task feeds the watchdog, and runs only while this task sleeps. */
void port_yield(void) {
  if (xTaskGetTickCount() - last_rest < pdMS_TO_TICKS(WORK_BETWEEN_RESTS_MS)) return;
  vTaskDelay(2);
  last_rest = xTaskGetTickCount();
}

/* ESP-IDF counts stack in bytes. Its own RAM is not included. */
uint32_t port_other_ram(void) {
  return CONFIG_ESP_MAIN_TASK_STACK_SIZE - uxTaskGetStackHighWaterMark(NULL);
}

void app_main(void) {
  const uart_config_t uart = {
      .baud_rate = LINK_BAUD,
      .data_bits = UART_DATA_8_BITS,
      .parity = UART_PARITY_DISABLE,
      .stop_bits = UART_STOP_BITS_1,
      .flow_ctrl = UART_HW_FLOWCTRL_DISABLE,
      .source_clk = UART_SCLK_DEFAULT,
  };
  ESP_ERROR_CHECK(uart_driver_install(UART_NUM_0, BUFFER_BYTES, 0, 0, NULL, 0));
  ESP_ERROR_CHECK(uart_param_config(UART_NUM_0, &uart));
#if SOC_USB_SERIAL_JTAG_SUPPORTED
  usb_serial_jtag_driver_config_t usb = {.tx_buffer_size = BUFFER_BYTES,
                                         .rx_buffer_size = BUFFER_BYTES};
  ESP_ERROR_CHECK(usb_serial_jtag_driver_install(&usb));
#endif
  port_board board = {.name = CONFIG_IDF_TARGET,
                      .clock_hz = esp_rom_get_cpu_ticks_per_us() * 1000000};
#ifdef PORT_HAS_CAMERA
  start_camera(&board); /* first, since the reader takes what memory is left */
#endif
  const uint32_t internal = MALLOC_CAP_INTERNAL | MALLOC_CAP_8BIT;
  board.memory_bytes = heap_caps_get_largest_free_block(internal);
  board.memory = heap_caps_malloc(board.memory_bytes, internal);
  serve_forever(&board);
}
