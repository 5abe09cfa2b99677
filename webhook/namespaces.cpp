#include "webhook/namespaces.hpp"

#include "core/model/error.hpp"
#include "io/codec/decode.hpp"

namespace stepdown::webhook {

WatchedNamespaces::WatchedNamespaces(const kube::Client& client)
    : ranges_(client, kube::resources::kLimitRanges, decode_limit_range),
      namespaces_(client, kube::resources::kNamespaces, decode_namespace) {}

Surroundings WatchedNamespaces::look_up(std::string_view ns) {
  if (!revision_ && !(ranges_.synced() && namespaces_.synced()))
    throw Error("LimitRanges and namespaces are not listed yet");
  if (const std::uint64_t revision = ranges_.revision(); revision != revision_) {
    limits_ = {};
    for (const auto& range : ranges_.all()) limits_.add(*range);
    revision_ = revision;
  }
  return {limits_.of(ns), namespaces_.find(ns)};
}

}  // namespace stepdown::webhook
