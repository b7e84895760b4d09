// Finds and reads all the text that an ESP32-CAM sees, over and over. It needs the folder that
// `inkmote export latin` writes, installed as a library beside inkmote.
#include <esp_camera.h>
#include <inkmote.h>
#include <inkmote_model.h>

uint8_t memory[INKMOTE_MODEL_MEMORY_PAGE(320, 240)];
inkmote_reader reader;

// The pins are those of the AI-Thinker board.
esp_err_t start_camera() {
  camera_config_t camera = {};
  camera.pin_pwdn = 32;
  camera.pin_reset = -1;
  camera.pin_xclk = 0;
  camera.pin_sccb_sda = 26;
  camera.pin_sccb_scl = 27;
  camera.pin_d0 = 5;
  camera.pin_d1 = 18;
  camera.pin_d2 = 19;
  camera.pin_d3 = 21;
  camera.pin_d4 = 36;
  camera.pin_d5 = 39;
  camera.pin_d6 = 34;
  camera.pin_d7 = 35;
  camera.pin_vsync = 25;
  camera.pin_href = 23;
  camera.pin_pclk = 22;
  camera.xclk_freq_hz = 20000000;
  camera.pixel_format = PIXFORMAT_GRAYSCALE;  // RGB565 is INKMOTE_RGB565_BE, YUV422 INKMOTE_YUYV
  camera.frame_size = FRAMESIZE_QVGA;
  camera.fb_count = 1;
  camera.fb_location = psramFound() ? CAMERA_FB_IN_PSRAM : CAMERA_FB_IN_DRAM;
  return esp_camera_init(&camera);
}

void setup() {
  Serial.begin(115200);
  ESP_ERROR_CHECK(start_camera());
  inkmote_status status = inkmote_init(&reader, inkmote_model_image, sizeof inkmote_model_image,
                                       &inkmote_native, memory, sizeof memory);
  if (status == INKMOTE_OK) status = inkmote_self_test(&reader);
  if (status != INKMOTE_OK) Serial.println(inkmote_explain(status));
}

void loop() {
  delay(1000);
  // The driver refilled its buffer as soon as it got it back, so that frame is a second old.
  if (camera_fb_t *stale = esp_camera_fb_get()) esp_camera_fb_return(stale);
  camera_fb_t *frame = esp_camera_fb_get();
  if (!frame) return;
  int32_t width = frame->width, height = frame->height;
  inkmote_image image = {frame->buf, width, height, width, INKMOTE_GREY};
  inkmote_page page;  // its `lines` also give each one's place and confidence
  inkmote_status status = inkmote_read_page(&reader, &image, NULL, &page);
  esp_camera_fb_return(frame);
  Serial.println(status == INKMOTE_OK ? page.result.text : inkmote_explain(status));
}
