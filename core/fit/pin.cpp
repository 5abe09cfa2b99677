#include "core/fit/pin.hpp"

#include <array>

namespace stepdown {
namespace {

struct Words {
  std::string_view name;
  std::string_view description;
  std::string_view cure;
};

constexpr std::array<Words, 4> kCauses{{
    {"HostName", "its choice of host", "make room on that host, or let the pod choose others"},
    {"PodAffinity", "its affinity to other pods", "make room beside those pods, or make the affinity preferred"},
    {"AffinityAssistant", "Tekton's affinity assistant",
     "wait for room on the assistant's node, or lower the task's request"},
    {"LocalVolume", "a volume on the node", "make room on that node, or give the pod a new claim"},
}};

}  // namespace

std::string_view name_of(Pin::Cause cause) { return kCauses.at(static_cast<std::size_t>(cause)).name; }
std::string_view describe(Pin::Cause cause) { return kCauses.at(static_cast<std::size_t>(cause)).description; }
std::string_view cure(Pin::Cause cause) { return kCauses.at(static_cast<std::size_t>(cause)).cure; }

}  // namespace stepdown
