// A field's entities, and what it remembers.
#pragma once

#include <string>

#include "esphome/components/sensor/sensor.h"
#include "esphome/components/text_sensor/text_sensor.h"
#include "esphome/core/preferences.h"
#include "inkmote/inkmote_fields.h"

namespace esphome::inkmote {

class Field {
 public:
  void set_number(sensor::Sensor *number) { this->number_ = number; }
  void set_confidence(sensor::Sensor *confidence) { this->confidence_ = confidence; }
  void set_text(text_sensor::TextSensor *text) { this->text_ = text; }
  void set_status(text_sensor::TextSensor *status) { this->status_ = status; }
  void set_seen(text_sensor::TextSensor *seen) { this->seen_ = seen; }

  // Returns the clock as it stood at the last reading.
  uint32_t restore(const inkmote_field *rules);
  void save();

  // The state for a reading to work on, and what came of that reading.
  inkmote_field_state begin_reading();
  void end_reading(const inkmote_value &value, const inkmote_field_state &state, uint32_t seconds);
  void fail(const char *status);

  // Returns why the value is refused, or nothing.
  std::string set_by_hand(const std::string &value, uint32_t seconds);
  void publish_value();
  const char *name() const { return this->rules_->name; }

 protected:
  void accept_(const char *value, uint32_t seconds);
  void publish_status_(const char *status, const char *seen, float confidence);

  struct Memory {
    inkmote_field_state state;
    uint32_t seconds;
    char value[INKMOTE_VALUE_BYTES];  // the last good one
  } memory_{};
  ESPPreferenceObject flash_;
  bool is_saved_{true};
  bool was_set_by_hand_{false};  // since the reading began
  const inkmote_field *rules_{nullptr};
  sensor::Sensor *number_{nullptr};  // only for a field that is one
  sensor::Sensor *confidence_{nullptr};
  text_sensor::TextSensor *text_{nullptr};
  text_sensor::TextSensor *status_{nullptr};
  text_sensor::TextSensor *seen_{nullptr};
};

}  // namespace esphome::inkmote
