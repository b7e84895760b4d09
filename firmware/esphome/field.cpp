#include "field.h"

#include <cmath>
#include <cstring>

#include "esphome/core/helpers.h"

extern "C" {
#include "inkmote/fields/number.h"
}

namespace esphome::inkmote {

static constexpr int32_t AS_WRITTEN = -1;

uint32_t Field::restore(const inkmote_field *rules) {
  this->rules_ = rules;
  // With another pattern or other decimals it is another field, as for the library's state.
  std::string identity = std::string("inkmote\n") + rules->name + "\n" +
                         (rules->pattern ? rules->pattern : "") + "\n" +
                         std::to_string(rules->decimals);
  this->flash_ = global_preferences->make_preference<Memory>(fnv1_hash(identity), true);
  if (!this->flash_.load(&this->memory_)) this->memory_ = {};
  this->memory_.value[INKMOTE_VALUE_BYTES - 1] = '\0';
  return this->memory_.seconds;
}

void Field::save() {
  if (!this->is_saved_)
    this->is_saved_ = this->flash_.save(&this->memory_) && global_preferences->sync();
}

inkmote_field_state Field::begin_reading() {
  this->was_set_by_hand_ = false;
  return this->memory_.state;
}

void Field::end_reading(const inkmote_value &value, const inkmote_field_state &state,
                        uint32_t seconds) {
  if (this->was_set_by_hand_) return;
  this->memory_.state = state;  // refusals count too: enough of them overturn a wrong value
  this->memory_.seconds = seconds;
  this->is_saved_ = false;
  if (value.status == INKMOTE_VALUE_OK) this->accept_(value.value, seconds);
  this->publish_status_(inkmote_status_name(value.status), value.text,
                        100.0f * value.confidence / INKMOTE_CERTAIN);
}

void Field::fail(const char *status) { this->publish_status_(status, "", NAN); }

std::string Field::set_by_hand(const std::string &value, uint32_t seconds) {
  const inkmote_field &rules = *this->rules_;
  char decimal[INKMOTE_VALUE_BYTES];
  inkmote_number number;
  size_t first = value.find_first_not_of(' '), last = value.find_last_not_of(' ');
  std::string typed =
      first > last || first == value.npos ? "" : value.substr(first, last + 1 - first);
  if (!this->number_) return "this field is text; only a number can be set";
  if (!inkmote_parse_number(typed.c_str(), AS_WRITTEN, decimal, &number) || !number.fits)
    return "give a number with a decimal point and no other separator, such as 1234.5";
  const char *point = std::strchr(decimal, '.');
  int32_t written = point ? std::strlen(point + 1) : 0;
  if (rules.decimals != AS_WRITTEN && written > rules.decimals)
    return "this field has " + std::to_string(rules.decimals) + " decimals; give no more";
  if (rules.has_range && (number.millionths < rules.least || number.millionths > rules.most))
    return "that is outside the field's range; check it, or change the fields file";
  std::string exact = decimal;
  if (written < rules.decimals)
    exact.append(point ? "" : ".").append(rules.decimals - written, '0');
  inkmote_set_field(&rules, &this->memory_.state, number.millionths, seconds);
  this->was_set_by_hand_ = true;
  this->accept_(exact.c_str(), seconds);
  this->publish_status_("set-by-hand", "", NAN);
  this->save();
  return "";
}

void Field::accept_(const char *value, uint32_t seconds) {
  bool is_first = !*this->memory_.value;
  std::strcpy(this->memory_.value, value);
  this->memory_.seconds = seconds;
  this->is_saved_ = false;
  if (is_first) this->save();
  this->publish_value();
}

void Field::publish_value() {
  char decimal[INKMOTE_VALUE_BYTES];
  inkmote_number number;
  if (!*this->memory_.value) return;
  bool fits =
      inkmote_parse_number(this->memory_.value, AS_WRITTEN, decimal, &number) && number.fits;
  if (this->number_) this->number_->publish_state(fits ? number.millionths / 1e6 : NAN);
  this->text_->publish_state(this->memory_.value);
}

void Field::publish_status_(const char *status, const char *seen, float confidence) {
  // A restored value may be some minutes old, and a meter must not seem to fall. So it is shown
  // only once a reading has given nothing newer.
  if (!this->text_->has_state()) this->publish_value();
  this->confidence_->publish_state(confidence);
  this->seen_->publish_state(seen);
  this->status_->publish_state(status);
}

}  // namespace esphome::inkmote
