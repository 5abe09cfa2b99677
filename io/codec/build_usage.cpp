#include "io/codec/build_usage.hpp"

#include <nlohmann/json.hpp>

#include "core/model/error.hpp"

namespace stepdown {
namespace {

// [millicores, MiB], because a profile has three hundred of them.
Size decode_size(Json pair, Size otherwise = {}) {
  if (!pair) return otherwise;
  const std::vector<Json> items = pair.items();
  if (items.size() != 2 || items[0].int32() < 0 || items[1].int32() < 0) {
    throw Error("a build's {} is not [millicores, MiB]", pair.key());
  }
  return {items[0].int32(), items[1].int32()};
}

nlohmann::json encode_size(Size size) { return nlohmann::json::array({size.millicores, size.mebibytes}); }

// A later release may know more kinds, which are errors to this one.
Failure failure_named(std::string_view text) {
  if (text.empty()) return Failure::None;
  if (text == name_of(Failure::OomKilled)) return Failure::OomKilled;
  return text == name_of(Failure::Evicted) ? Failure::Evicted : Failure::Error;
}

}  // namespace

BuildUsage decode_build_usage(Json build) {
  const Size requested = decode_size(build["requested"]);
  return {.requested = requested,
          .given = decode_size(build["given"], requested),
          .used = decode_size(build["used"]),
          .pod = static_cast<std::uint32_t>(build["pod"].integer()),
          .failure = failure_named(build["failure"].string()),
          .starts_containers = build["startsContainers"].boolean()};
}

void encode_build_usage(const BuildUsage& usage, nlohmann::json& build) {
  if (usage.requested != Size{}) build["requested"] = encode_size(usage.requested);
  if (usage.given != usage.requested) build["given"] = encode_size(usage.given);
  if (usage.used != Size{}) build["used"] = encode_size(usage.used);
  if (usage.pod != 0) build["pod"] = usage.pod;
  if (usage.failure != Failure::None) build["failure"] = name_of(usage.failure);
  if (usage.starts_containers) build["startsContainers"] = true;
}

}  // namespace stepdown
