// What the component uses of Espressif's esp_jpeg, on libjpeg.
#pragma once

#include <csetjmp>
#include <cstdint>
#include <cstdio>

extern "C" {
#include <jpeglib.h>
}

enum { ESP_OK = 0, ESP_FAIL = -1, JPEG_IMAGE_FORMAT_RGB888 = 0 };

struct esp_jpeg_image_cfg_t {
  uint8_t *indata, *outbuf;
  uint32_t indata_size, outbuf_size;
  int out_format;
  struct {
    void *working_buffer;
    size_t working_buffer_size;
  } advanced;
};

struct esp_jpeg_image_output_t {
  uint16_t width, height;
  size_t output_len;
};

// Without an output buffer it gives only the size.
inline int esp_jpeg_decode(esp_jpeg_image_cfg_t *jpeg, esp_jpeg_image_output_t *size) {
  jpeg_decompress_struct decoder;
  jpeg_error_mgr errors;
  std::jmp_buf failed;
  decoder.err = jpeg_std_error(&errors);
  decoder.client_data = &failed;
  errors.error_exit = errors.output_message = [](j_common_ptr common) {
    std::longjmp(*static_cast<std::jmp_buf *>(common->client_data), 1);
  };
  jpeg_create_decompress(&decoder);
  if (setjmp(failed)) return jpeg_destroy_decompress(&decoder), ESP_FAIL;
  jpeg_mem_src(&decoder, jpeg->indata, jpeg->indata_size);
  jpeg_read_header(&decoder, TRUE);
  decoder.out_color_space = JCS_RGB;
  jpeg_start_decompress(&decoder);
  size->width = decoder.output_width;
  size->height = decoder.output_height;
  size->output_len = 3 * size->width * size->height;
  for (uint8_t *row = jpeg->outbuf; row && decoder.output_scanline < size->height;
       row += 3 * size->width)
    jpeg_read_scanlines(&decoder, &row, 1);
  jpeg_destroy_decompress(&decoder);
  return ESP_OK;
}

inline int esp_jpeg_get_image_info(esp_jpeg_image_cfg_t *jpeg, esp_jpeg_image_output_t *size) {
  return esp_jpeg_decode(jpeg, size);
}
