// A camera driver with one buffer, which it fills as soon as it has it back. It sees `scene`.
#include <cstdint>
#include <cstring>

#define ESP_ERROR_CHECK(call) (void)(call)
typedef int esp_err_t;
enum { PIXFORMAT_GRAYSCALE, FRAMESIZE_QVGA, CAMERA_FB_IN_PSRAM, CAMERA_FB_IN_DRAM };

struct camera_config_t {
  int pin_pwdn, pin_reset, pin_xclk, pin_sccb_sda, pin_sccb_scl, pin_vsync, pin_href, pin_pclk;
  int pin_d0, pin_d1, pin_d2, pin_d3, pin_d4, pin_d5, pin_d6, pin_d7;
  int xclk_freq_hz, pixel_format, frame_size, fb_count, fb_location;
};

static uint8_t scene[320 * 240];
static struct camera_fb_t {
  uint8_t buf[sizeof scene];
  size_t width = 320, height = 240;
} only_frame;

static bool psramFound() { return true; }
static esp_err_t esp_camera_init(const camera_config_t *) { return 0; }
static camera_fb_t *esp_camera_fb_get() { return &only_frame; }
static void esp_camera_fb_return(camera_fb_t *frame) { memcpy(frame->buf, scene, sizeof scene); }
