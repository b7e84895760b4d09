// A camera that sees the file `scene`, or `dark` while the light is off, with the habits of
// esp32_camera: two frames wait in its buffers, it takes no new one while a listener holds the
// last, and it forgets a request that a listener makes.
#pragma once

#include <atomic>
#include <deque>
#include <fstream>
#include <iterator>
#include <thread>
#include <vector>

#include "esphome/components/camera/camera.h"

namespace esphome::file_camera {

inline std::atomic<bool> is_holding, has_held;  // to stop a reading halfway

struct File : camera::CameraImage {
  explicit File(std::ifstream &&file) : bytes(std::istreambuf_iterator<char>(file), {}) {}
  uint8_t *get_data_buffer() override {
    while (is_holding) has_held = true, std::this_thread::yield();
    return bytes.data();
  }
  size_t get_data_length() override { return bytes.size(); }
  bool was_requested_by(camera::CameraRequester) const override { return true; }
  std::vector<uint8_t> bytes;
};

struct FileCamera : camera::Camera {
  void add_listener(camera::CameraListener *added) override { listener = added; }
  camera::CameraImageReader *create_image_reader() override { return nullptr; }
  void request_image(camera::CameraRequester) override { requested = true; }
  void start_stream(camera::CameraRequester) override {}
  void stop_stream(camera::CameraRequester) override {}

  void loop() override {
    if (current.use_count() > 1) return;
    while (buffers.size() < 2)
      buffers.push_back(std::make_shared<File>(std::ifstream(lit ? "scene" : "dark")));
    if (!requested) return;
    current = buffers.front();
    buffers.pop_front();
    if (!current->get_data_length()) return;
    listener->on_camera_image(current);
    requested = false;
  }

  camera::CameraListener *listener = nullptr;
  std::deque<std::shared_ptr<File>> buffers;
  std::shared_ptr<camera::CameraImage> current;
  bool requested = false, lit = false;
};

}  // namespace esphome::file_camera
