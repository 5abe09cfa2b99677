#pragma once

// Makes a Provider, which never waits for a view, out of a cloud's blocking calls.

#include <memory>
#include <stop_token>

#include "controller/providers/api/provider.hpp"

namespace stepdown {

class Cloud {
 public:
  virtual ~Cloud() = default;

  // Everything or nothing: throws rather than leave out a group or an instance that it could not read.
  // Called from one thread. The caller sets the date.
  [[nodiscard]] virtual CloudView read(const std::stop_token& stop) = 0;

  // Called from any thread, as Provider::execute is. Throws CloudError.
  [[nodiscard]] virtual Outcome apply(const CloudCommand& command, const std::stop_token& stop) = 0;
};

// Reads at once, then at this interval and after each command; more slowly while reading fails.
[[nodiscard]] std::unique_ptr<Provider> poll(std::unique_ptr<Cloud> cloud, Duration interval);

}  // namespace stepdown
