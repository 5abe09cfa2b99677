#include "core/fit/pin.hpp"

#include <array>

namespace stepdown {
namespace {

struct Words {
  std::string_view name;
  std::string_view description;
};

constexpr std::array<Words, 4> kCauses{{
    {"HostName", "its choice of host"},
    {"PodAffinity", "its affinity to other pods"},
    {"AffinityAssistant", "Tekton's affinity assistant"},
    {"LocalVolume", "a volume on the node"},
}};

}  // namespace

std::string_view name_of(Pin::Cause cause) { return kCauses.at(static_cast<std::size_t>(cause)).name; }
std::string_view describe(Pin::Cause cause) { return kCauses.at(static_cast<std::size_t>(cause)).description; }

}  // namespace stepdown
