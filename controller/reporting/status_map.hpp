#pragma once

// The status ConfigMap, in Cluster Autoscaler's format.

#include <map>
#include <string>

#include "core/loop/pass.hpp"
#include "io/kube/client.hpp"
#include "io/kube/events.hpp"

namespace stepdown {

class StatusText {
 public:
  // The YAML. Each condition keeps its transition time for as long as its status holds.
  [[nodiscard]] std::string render(const Plan& plan);
  // Whether the last rendering differs from the one before in more than its times.
  [[nodiscard]] bool changed() const { return changed_; }

 private:
  class Writer;
  struct Condition {
    std::string status;
    Time since;
  };

  std::map<std::string, Condition> conditions_;  // by scope and name
  std::string digest_;
  bool changed_ = false;
};

// By this label the command line finds the ConfigMap.
inline constexpr std::string_view kStatusLabel = "stepdown.dev/status";

// By key. An empty text removes its key.
using StatusData = std::map<std::string, std::string>;

// Creates the ConfigMap if need be, and keeps whatever else it holds. Returns its uid. Throws Error.
std::string write_status(const kube::Client& client, const kube::ObjectRef& config_map, const StatusData& data,
                         Time now, const kube::Call& call);

}  // namespace stepdown
