#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "core/model/time.hpp"

namespace cctz {
class time_zone;
}

namespace stepdown {

// A zone of the IANA database. The default is UTC.
class TimeZone {
 public:
  // Reads the zone's rules from the system's database, once. Nothing else here does I/O.
  [[nodiscard]] static std::optional<TimeZone> named(const std::string& zone_name);

  [[nodiscard]] const std::string& name() const { return name_; }
  // What its clocks show.
  [[nodiscard]] std::chrono::local_time<Duration> local(Time time) const;
  bool operator==(const TimeZone& other) const { return name_ == other.name_; }

 private:
  std::string name_ = "UTC";
  std::shared_ptr<const cctz::time_zone> rules_;
};

}  // namespace stepdown
