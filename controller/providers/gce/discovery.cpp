#include "controller/providers/gce/discovery.hpp"

#include <re2/re2.h>

#include "controller/providers/cloud/text.hpp"
#include "controller/providers/common/syntax.hpp"
#include "core/model/error.hpp"

namespace stepdown::gce {

DiscoveryRule::DiscoveryRule(std::string_view text) try {
  constexpr std::string_view kKind = "mig:";
  if (!text.starts_with(kKind)) throw Error("expected mig:namePrefix=PREFIX,min=MIN,max=MAX");
  std::string prefix;
  for (const auto& [key, value] : split_pairs(text.substr(kKind.size()))) {
    if (key == "namePrefix") {
      prefix = value;
    } else if (key == "min" || key == "max") {
      (key == "min" ? min : max) = parse_count(value, key);
    } else {
      throw Error("\"{}\" is none of namePrefix, min and max", key);
    }
  }
  if (prefix.empty()) throw Error("namePrefix is missing");
  if (max < std::max(min, 1)) throw Error("max must be at least 1, and at least min");
  pattern_ = std::make_shared<const RE2>(prefix + ".+", RE2::Quiet);
  if (!pattern_->ok()) throw Error("namePrefix: {}", pattern_->error());
} catch (const Error& error) {
  throw Error("--node-group-auto-discovery={}: {}", text, error.what());
}

bool DiscoveryRule::matches(const std::string& name) const { return RE2::FullMatch(name, *pattern_); }

}  // namespace stepdown::gce
