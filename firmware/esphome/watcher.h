// The component. At each update it lights the scene, gets a fresh frame, has another thread read
// it, and publishes the fields.
#pragma once

#include <atomic>

#include "esphome/core/automation.h"
#include "esphome/core/component.h"
#include "esphome/core/defines.h"
#include "field.h"
#include "reading.h"

#ifdef USE_LIGHT
#include "esphome/components/light/light_state.h"
#endif

namespace esphome::inkmote {

class Watcher : public PollingComponent, public camera::CameraListener {
 public:
  void setup() override;
  void update() override;
  void loop() override;
  void dump_config() override;
  void on_shutdown() override;
  void on_camera_image(const std::shared_ptr<camera::CameraImage> &image) override;
  float get_setup_priority() const override { return setup_priority::PROCESSOR; }

  // Takes a number that a person has read as the truth. If it is refused, refusal() says why.
  bool set_value(const std::string &field, const std::string &value);
  const std::string &refusal() const { return this->refusal_; }

  Field &field(size_t index) { return this->fields_[index]; }
  void set_warm_up(uint32_t ms) { this->warm_up_ms_ = ms; }
  void set_save_interval(uint32_t ms) { this->save_interval_ms_ = ms; }
  void expect_raw_frames(int32_t width, int32_t height, inkmote_format format);
#ifdef USE_LIGHT
  void set_light(light::LightState *light) { this->light_ = light; }
#endif

 protected:
  enum class Step { IDLE, WARMING_UP, AWAITING_FRAME, READING };

  void await_frame_();
  void request_frame_();
  void start_reading_(const std::shared_ptr<camera::CameraImage> &image);
  void read_();
  void finish_(const Fault &fault);
  void switch_light_(bool on);
  void save_();
  uint32_t seconds_();

  Field fields_[INKMOTE_MODEL_FIELD_COUNT];
  Reading reading_{};  // the other thread's, until `is_read_`
  std::atomic<bool> is_read_{false};
  Step step_{Step::IDLE};
  int stale_frames_{0};
  int64_t seconds_at_boot_{0};
  uint32_t warm_up_ms_{0};
  uint32_t save_interval_ms_{0};
  std::string refusal_;
#ifdef USE_LIGHT
  light::LightState *light_{nullptr};
#endif
};

template <typename... Ts>
class SetValueAction : public Action<Ts...> {
 public:
  explicit SetValueAction(Watcher *watcher) : watcher_(watcher) {}
  TEMPLATABLE_VALUE(std::string, field)
  TEMPLATABLE_VALUE(std::string, value)

  void play(const Ts &...x) override {
    this->watcher_->set_value(this->field_.value(x...), this->value_.value(x...));
  }

 protected:
  Watcher *watcher_;
};

}  // namespace esphome::inkmote
