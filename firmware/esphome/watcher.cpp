#include "watcher.h"

#include <cinttypes>
#include <ctime>

#include "esphome/core/hal.h"
#include "esphome/core/log.h"

#ifdef USE_ESP32
#include <freertos/FreeRTOS.h>
#include <freertos/task.h>
#else
#include <thread>
#endif

namespace esphome::inkmote {

static const char *const TAG = "inkmote";
// However long ago they were taken, one frame waits in ESPHome's queue and one in the driver's.
static constexpr int STALE_FRAMES = 2;
static constexpr uint32_t FRAME_PATIENCE_MS = 10000;

static constexpr Fault NO_FRAME = {
    "no-frame", "the camera gives no frame; check its cable, its pins and the power supply"};

// At the main loop's priority, so that the two take turns on a single core.
static bool run_aside(void (*work)(void *), void *context) {
#ifdef USE_ESP32
  constexpr uint32_t STACK_BYTES = 10 << 10;
  return xTaskCreate(work, TAG, STACK_BYTES, context, uxTaskPriorityGet(nullptr), nullptr) ==
         pdPASS;
#else
  std::thread(work, context).detach();
  return true;
#endif
}

void Watcher::setup() {
  for (int32_t index = 0; index < INKMOTE_MODEL_FIELD_COUNT; index++) {
    Field &field = this->fields_[index];
    uint32_t saved = field.restore(&inkmote_model_fields.fields[index]);
    this->seconds_at_boot_ = std::max<int64_t>(this->seconds_at_boot_, saved);
    if (this->get_update_interval() == SCHEDULER_DONT_RUN) field.publish_value();
  }
  camera::Camera::instance()->add_listener(this);
  this->set_interval(this->save_interval_ms_, [this] { this->save_(); });
}

void Watcher::dump_config() {
  ESP_LOGCONFIG(TAG, "inkmote:\n  Model: %08" PRIx32 "\n  Warm-up: %" PRIu32 " ms",
                static_cast<uint32_t>(INKMOTE_MODEL_CHECKSUM), this->warm_up_ms_);
  LOG_UPDATE_INTERVAL(this);
  for (const Field &field : this->fields_) ESP_LOGCONFIG(TAG, "  Field: %s", field.name());
}

void Watcher::expect_raw_frames(int32_t width, int32_t height, inkmote_format format) {
  this->reading_.raw = {nullptr, width, height, format == INKMOTE_GREY ? width : 2 * width, format};
}

void Watcher::update() {
  if (this->step_ != Step::IDLE) return;
  if (camera::Camera::instance()->is_failed()) return this->finish_(NO_FRAME);
  this->step_ = Step::WARMING_UP;
  this->switch_light_(true);
  this->set_timeout("step", this->warm_up_ms_, [this] { this->await_frame_(); });
}

void Watcher::await_frame_() {
  this->step_ = Step::AWAITING_FRAME;
  this->stale_frames_ = STALE_FRAMES;
  this->request_frame_();
}

// As the web server would, since the API sends any other frame on to Home Assistant.
void Watcher::request_frame_() {
  camera::Camera::instance()->request_image(camera::WEB_REQUESTER);
  this->set_timeout("step", FRAME_PATIENCE_MS, [this] {
    this->switch_light_(false);
    this->finish_(NO_FRAME);
  });
}

void Watcher::on_camera_image(const std::shared_ptr<camera::CameraImage> &image) {
  if (this->step_ != Step::AWAITING_FRAME) return;
  if (this->stale_frames_-- == 0) return this->start_reading_(image);
  // Later, because the camera forgets all requests once its listeners have returned.
  this->set_timeout("step", 0, [this] { this->request_frame_(); });
}

void Watcher::start_reading_(const std::shared_ptr<camera::CameraImage> &image) {
  this->cancel_timeout("step");
  this->switch_light_(false);
  this->step_ = Step::READING;
  this->reading_.image = image;
  this->reading_.seconds = this->seconds_();
  for (int32_t index = 0; index < INKMOTE_MODEL_FIELD_COUNT; index++)
    this->reading_.states[index] = this->fields_[index].begin_reading();
  if (run_aside([](void *self) { static_cast<Watcher *>(self)->read_(); }, this)) return;
  this->reading_.image.reset();
  this->finish_({"no-memory", "too little internal RAM for the reader's task; remove a component"});
}

void Watcher::read_() {
  this->reading_.run();
  this->is_read_ = true;
  this->enable_loop_soon_any_context();
#ifdef USE_ESP32
  vTaskDelete(nullptr);
#endif
}

void Watcher::loop() {
  this->disable_loop();
  if (this->is_read_.exchange(false)) this->finish_(this->reading_.fault);
}

void Watcher::finish_(const Fault &fault) {
  if (fault.status) {
    ESP_LOGW(TAG, "%s", fault.explanation);
    this->status_set_warning(fault.status);
    for (Field &field : this->fields_) field.fail(fault.status);
  } else {
    const Reading &read = this->reading_;
    this->status_clear_warning();
    for (int32_t index = 0; index < INKMOTE_MODEL_FIELD_COUNT; index++) {
      ESP_LOGD(TAG, "%s: read '%s', %s", this->fields_[index].name(), read.values[index].text,
               inkmote_status_name(read.values[index].status));
      this->fields_[index].end_reading(read.values[index], read.states[index], read.seconds);
    }
  }
  this->step_ = Step::IDLE;
}

// Unpublished, so the light's state in Home Assistant stays its owner's, and is put back after.
void Watcher::switch_light_([[maybe_unused]] bool on) {
#ifdef USE_LIGHT
  if (!this->light_) return;
  this->light_->make_call()
      .set_state(on || this->light_->remote_values.is_on())
      .set_transition_length_if_supported(0)
      .set_publish(false)
      .set_save(false)
      .perform();
#endif
}

bool Watcher::set_value(const std::string &name, const std::string &value) {
  this->refusal_ = "no such field; choose one of:";
  for (Field &field : this->fields_) {
    if (name == field.name()) {
      this->refusal_ = field.set_by_hand(value, this->seconds_());
      break;
    }
    this->refusal_.append(&field == this->fields_ ? " " : ", ").append(field.name());
  }
  if (!this->refusal_.empty()) ESP_LOGW(TAG, "%s: %s", name.c_str(), this->refusal_.c_str());
  return this->refusal_.empty();
}

void Watcher::save_() {
  for (Field &field : this->fields_) field.save();
}

void Watcher::on_shutdown() {
  this->switch_light_(false);
  this->save_();
}

// It goes on from where it was saved, and never back. Once the time is known it catches up, so
// that a meter may have run on while the power was off.
uint32_t Watcher::seconds_() {
  int64_t running = millis_64() / 1000;
  this->seconds_at_boot_ = std::max<int64_t>(this->seconds_at_boot_, std::time(nullptr) - running);
  return this->seconds_at_boot_ + running;
}

}  // namespace esphome::inkmote
