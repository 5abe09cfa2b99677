#include "core/schedule/time_zone.hpp"

#include <cctz/time_zone.h>

namespace stepdown {

std::optional<TimeZone> TimeZone::named(const std::string& zone_name) {
  // cctz would also take the path of any file.
  if (zone_name.starts_with('/') || zone_name.find_first_of(".:\0", 0, 3) != std::string::npos) return std::nullopt;
  auto rules = std::make_shared<cctz::time_zone>();
  const bool known = cctz::load_time_zone(zone_name, rules.get());
  if (!known) return std::nullopt;
  TimeZone zone;
  zone.name_ = zone_name;
  zone.rules_ = std::move(rules);
  return zone;
}

std::chrono::local_time<Duration> TimeZone::local(Time time) const {
  const std::chrono::seconds offset{rules_ ? rules_->lookup(std::chrono::floor<std::chrono::seconds>(time)).offset : 0};
  return std::chrono::local_time<Duration>{time.time_since_epoch() + offset};
}

}  // namespace stepdown
