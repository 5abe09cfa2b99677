#include "controller/reporting/headroom.hpp"

#include "io/log/log.hpp"

namespace stepdown {

HeadroomReporter::HeadroomReporter(Metrics& metrics)
    : builds_(metrics.gauge_set("stepdown_headroom_builds", "For how many builds room is wanted, and is free.",
                                {"headroom", "state"})) {}

void HeadroomReporter::planned(std::span<const Headroom> headrooms) {
  GaugeValues values;
  auto logged = std::exchange(faults_, {});
  for (const Headroom& headroom : headrooms) {
    values[{headroom.name.str(), "wanted"}] = static_cast<double>(headroom.pods.size());
    values[{headroom.name.str(), "free"}] = static_cast<double>(headroom.nodes.size());
    // A full group has room one moment and none the next. That is news once.
    const std::string& last = logged[headroom.name];
    faults_[headroom.name] = headroom.fault.empty() ? last : headroom.fault;
    if (faults_[headroom.name] != last) log::warn("the headroom {} falls short: {}", headroom.name, headroom.fault);
  }
  builds_(values);
}

}  // namespace stepdown
