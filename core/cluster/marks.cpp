#include "core/cluster/marks.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace stepdown {

std::optional<Time> taint_time(const Node& node, const Symbol& key) {
  const Taint* taint = node.find_taint(key);
  if (taint == nullptr) return std::nullopt;
  const std::string& text = taint->value.str();
  std::uint32_t seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return Time{std::chrono::seconds{seconds}};
}

std::optional<Symbol> keep_annotation(const Node& node) {
  static const std::array<Symbol, 2> keys{"cluster-autoscaler.kubernetes.io/scale-down-disabled",
                                          "karpenter.sh/do-not-disrupt"};
  for (const Symbol& key : keys) {
    if (node.annotations.get(key).str() == "true") return key;
  }
  return std::nullopt;
}

bool delays_deletion(const Node& node) {
  return std::ranges::any_of(node.annotations, [](const auto& entry) {
    return entry.first.str().starts_with("delay-deletion.cluster-autoscaler.kubernetes.io/");
  });
}

}  // namespace stepdown
