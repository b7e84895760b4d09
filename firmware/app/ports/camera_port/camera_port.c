/* Its settings are those of the ESPHome configurations, so that one's pictures suit the other. */
#include "camera_port.h"

#include <string.h>

#include "driver/gpio.h"
#include "esp_camera.h"
#include "freertos/FreeRTOS.h"
#include "freertos/task.h"

#ifdef CONFIG_IDF_TARGET_ESP32S3
#define BOARD_NAME "xiao_esp32s3"
#define LIGHT_PIN 1
#define CAMERA_PINS                                                                        \
  .pin_pwdn = -1, .pin_xclk = 10, .pin_sccb_sda = 40, .pin_sccb_scl = 39, .pin_vsync = 38, \
  .pin_href = 47, .pin_pclk = 13, .pin_d0 = 15, .pin_d1 = 17, .pin_d2 = 18, .pin_d3 = 16,  \
  .pin_d4 = 14, .pin_d5 = 12, .pin_d6 = 11, .pin_d7 = 48
#else
#define BOARD_NAME "esp32cam"
#define LIGHT_PIN 4
#define CAMERA_PINS                                                                       \
  .pin_pwdn = 32, .pin_xclk = 0, .pin_sccb_sda = 26, .pin_sccb_scl = 27, .pin_vsync = 25, \
  .pin_href = 23, .pin_pclk = 22, .pin_d0 = 5, .pin_d1 = 18, .pin_d2 = 19, .pin_d3 = 21,  \
  .pin_d4 = 36, .pin_d5 = 39, .pin_d6 = 34, .pin_d7 = 35
#endif

enum { WARM_UP_MS = 2000 }; /* for the exposure to follow the light */
enum { STALE_FRAMES = 2 };  /* one that waited in the buffer, and one begun before a flip */

static camera_fb_t *frame;

static bool next_frame(void) {
  if (frame) esp_camera_fb_return(frame);
  frame = esp_camera_fb_get();
  return frame;
}

static bool take(bool lit, bool flipped) {
  sensor_t *sensor = esp_camera_sensor_get();
  if (!sensor) return false;
  sensor->set_hmirror(sensor, false);
  sensor->set_vflip(sensor, flipped);
  gpio_set_level(LIGHT_PIN, lit);
  vTaskDelay(pdMS_TO_TICKS(WARM_UP_MS));
  for (int stale = 0; next_frame() && stale < STALE_FRAMES; stale++) continue;
  gpio_set_level(LIGHT_PIN, false);
  return frame;
}

static size_t copy(uint32_t offset, uint8_t *bytes, size_t count) {
  if (offset >= frame->len) return 0;
  if (count > frame->len - offset) count = frame->len - offset;
  memcpy(bytes, frame->buf + offset, count);
  return count;
}

void start_camera(port_board *board) {
  static const port_camera camera = {take, copy};
  const gpio_config_t light = {.pin_bit_mask = 1ull << LIGHT_PIN, .mode = GPIO_MODE_OUTPUT};
  const camera_config_t config = {
      CAMERA_PINS,
      .pin_reset = -1,
      .xclk_freq_hz = 20000000,
      .pixel_format = PIXFORMAT_JPEG,
      .frame_size = FRAMESIZE_VGA,
      .jpeg_quality = 10,
      .fb_count = 1,
      .fb_location = CAMERA_FB_IN_PSRAM,
  };
  ESP_ERROR_CHECK(gpio_config(&light));
  esp_camera_init(&config); /* if it fails there is no sensor, which take() reports */
  board->name = BOARD_NAME;
  board->camera = &camera;
}
