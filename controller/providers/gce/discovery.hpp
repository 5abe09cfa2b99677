#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace re2 {
class RE2;
}

namespace stepdown::gce {

// A value of --node-group-auto-discovery: "mig:namePrefix=ci,min=0,max=10".
class DiscoveryRule {
 public:
  // Throws an Error that quotes the text.
  explicit DiscoveryRule(std::string_view text);

  // The prefix is a regular expression, and a name must be longer than it.
  [[nodiscard]] bool matches(const std::string& name) const;

  int min = 0;
  int max = 0;

 private:
  std::shared_ptr<const re2::RE2> pattern_;
};

}  // namespace stepdown::gce
