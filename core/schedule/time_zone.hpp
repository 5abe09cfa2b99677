#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "core/model/time.hpp"

namespace stepdown {

// A zone of the IANA database. The default is UTC.
class TimeZone {
 public:
  // Reads the zone's rules once: the system's, or else those built in. Nothing else here does I/O.
  [[nodiscard]] static std::optional<TimeZone> named(const std::string& zone_name);

  [[nodiscard]] const std::string& name() const { return name_; }
  // What its clocks show.
  [[nodiscard]] std::chrono::local_time<Duration> local(Time time) const;
  bool operator==(const TimeZone& other) const { return name_ == other.name_; }

 private:
  struct Rules;

  std::string name_ = "UTC";
  std::shared_ptr<const Rules> rules_;
};

}  // namespace stepdown
