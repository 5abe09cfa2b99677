#pragma once

#include <bitset>
#include <chrono>
#include <string>
#include <string_view>

#include "core/model/time.hpp"
#include "core/schedule/time_zone.hpp"

namespace stepdown {

// Hours that recur each week, by the clocks of one time zone. The default is always.
class Schedule {
 public:
  // Reads days, hours and a time zone, each optional: "Mon-Fri 08:00-18:00 Europe/Berlin", "Sat,Sun", "22:00-06:00".
  // Hours that pass midnight belong to the day on which they begin. Throws Error.
  [[nodiscard]] static Schedule parse(std::string_view text);

  [[nodiscard]] bool contains(Time time) const;
  // Read back by parse.
  [[nodiscard]] std::string str() const;
  bool operator==(const Schedule&) const = default;

 private:
  std::bitset<7> days_ = 0b111'1111;  // bit 0 is Monday
  std::chrono::minutes start_ = 0h;
  std::chrono::minutes end_ = 24h;  // not included
  TimeZone zone_;
};

}  // namespace stepdown
