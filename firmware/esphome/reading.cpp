#include "reading.h"

#include <cstdlib>

#include "esphome/core/helpers.h"
#include "jpeg_decoder.h"

namespace esphome::inkmote {

using Allocator = RAMAllocator<uint8_t>;
using Buffer = std::unique_ptr<uint8_t, decltype([](uint8_t *bytes) { std::free(bytes); })>;

static constexpr size_t DECODER_BYTES = 4096;        // its own 3,100 are too few for some tables
static constexpr size_t LEFT_TO_NETWORK = 48 << 10;  // of internal RAM
static constexpr int32_t WIDEST_LINE = 1000;         // columns, about 80 characters

static constexpr Fault BAD_FRAME = {
    "bad-frame",
    "the frame is damaged; check the camera's cable, or raise `jpeg_quality`'s number"};
static constexpr Fault NO_MEMORY = {
    "no-memory", "too little memory for the frame; add `psram:`, or lower the `resolution`"};

// Internal RAM is several times as fast as PSRAM.
static Buffer working_memory(size_t bytes) {
  size_t internal = Allocator(Allocator::ALLOC_INTERNAL).get_free_heap_size();
  bool has_room = internal >= bytes + LEFT_TO_NETWORK;
  return Buffer(Allocator(has_room ? Allocator::PREFER_INTERNAL : Allocator::NONE).allocate(bytes));
}

// In place, and with the weights that the host's tools use.
static void make_grey(uint8_t *pixels, size_t count) {
  const uint8_t *rgb = pixels;
  for (uint8_t *grey = pixels; grey < pixels + count; rgb += 3)
    *grey++ = (rgb[0] * 19595 + rgb[1] * 38470 + rgb[2] * 7471 + 32768) >> 16;
}

void Reading::run() {
  this->fault = this->raw.width ? this->read_raw_() : this->read_jpeg_();
  this->image.reset();
}

Fault Reading::read_raw_() {
  inkmote_image frame = this->raw;
  if (this->image->get_data_length() != static_cast<size_t>(frame.stride * frame.height))
    return BAD_FRAME;
  frame.pixels = this->image->get_data_buffer();
  return this->read_fields_(frame);
}

Fault Reading::read_jpeg_() {
  esp_jpeg_image_cfg_t jpeg = {};
  esp_jpeg_image_output_t size = {};
  jpeg.indata = this->image->get_data_buffer();
  jpeg.indata_size = this->image->get_data_length();
  jpeg.out_format = JPEG_IMAGE_FORMAT_RGB888;
  if (esp_jpeg_get_image_info(&jpeg, &size) != ESP_OK || !size.output_len) return BAD_FRAME;
  Buffer pixels(Allocator().allocate(size.output_len)), tables = working_memory(DECODER_BYTES);
  if (!pixels || !tables) return NO_MEMORY;
  jpeg.outbuf = pixels.get();
  jpeg.outbuf_size = size.output_len;
  jpeg.advanced.working_buffer = tables.get();
  jpeg.advanced.working_buffer_size = DECODER_BYTES;
  if (esp_jpeg_decode(&jpeg, &size) != ESP_OK) return BAD_FRAME;
  tables.reset();
  this->image.reset();  // the camera takes no frame while one is held
  make_grey(pixels.get(), size.width * size.height);
  return this->read_fields_({pixels.get(), size.width, size.height, size.width, INKMOTE_GREY});
}

Fault Reading::read_fields_(const inkmote_image &frame) {
  size_t bytes = std::max<size_t>(INKMOTE_MODEL_MEMORY_PAGE(frame.width, frame.height),
                                  INKMOTE_MODEL_MEMORY(WIDEST_LINE));
  Buffer memory = working_memory(bytes);
  inkmote_reader reader;
  inkmote_status status = inkmote_init(&reader, inkmote_model_image, sizeof inkmote_model_image,
                                       &inkmote_native, memory.get(), bytes);
  if (status == INKMOTE_OK && !this->passed_self_test_) {
    status = inkmote_self_test(&reader);
    this->passed_self_test_ = status == INKMOTE_OK;
  }
  if (status == INKMOTE_OK)
    status = inkmote_read_fields(&reader, &frame, &inkmote_model_fields, this->seconds,
                                 this->states, this->values);
  switch (status) {
    case INKMOTE_OK: return {};
    case INKMOTE_NO_MEMORY: return NO_MEMORY;
    case INKMOTE_OTHER_SIZE: return {"other-size", inkmote_explain(status)};
    default: return {"failed", inkmote_explain(status)};
  }
}

}  // namespace esphome::inkmote
