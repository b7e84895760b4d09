// Reads a line from a buffer of grey pixels. It needs the folder that `inkmote export latin`
// writes, installed as a library beside inkmote.
#include <inkmote.h>
#include <inkmote_model.h>

// Stands in for your own image: "42" in a 5 x 7 dot font, one bit a pixel.
const uint16_t dots[7] = {0x08E, 0x191, 0x281, 0x482, 0x7C4, 0x088, 0x09F};
enum { ZOOM = 3, WIDTH = 15 * ZOOM, HEIGHT = 11 * ZOOM };
uint8_t pixels[HEIGHT][WIDTH];

uint8_t memory[INKMOTE_MODEL_MEMORY(400)];  // for lines of about 30 characters
inkmote_reader reader;

void draw() {
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++) {
      int row = y / ZOOM - 2, bit = 12 - x / ZOOM;
      pixels[y][x] = row >= 0 && row < 7 && bit >= 0 && (dots[row] >> bit & 1) ? 0 : 255;
    }
}

void setup() {
  Serial.begin(115200);
  while (!Serial) delay(10);  // native USB drops what is printed before a monitor opens it
  draw();

  inkmote_image image = {&pixels[0][0], WIDTH, HEIGHT, WIDTH, INKMOTE_GREY};
  inkmote_result result;
  inkmote_status status = inkmote_init(&reader, inkmote_model_image, sizeof inkmote_model_image,
                                       &inkmote_native, memory, sizeof memory);
  if (status == INKMOTE_OK) status = inkmote_read(&reader, &image, &result);
  Serial.println(status == INKMOTE_OK ? result.text : inkmote_explain(status));
}

void loop() {}
