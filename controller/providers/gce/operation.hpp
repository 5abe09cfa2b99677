#pragma once

// Waiting for what Compute Engine or GKE does in the background. Both throw an Unclear CloudError if they cannot tell.

#include <functional>
#include <stop_token>
#include <string>

#include "controller/providers/cloud/json_reply.hpp"
#include "core/model/time.hpp"

namespace stepdown::gce {

void await(const std::string& what, Duration limit, const std::stop_token& stop, const std::function<bool()>& done);

// The operation once it is done, which may be with an error. `ask` fetches it again.
[[nodiscard]] JsonReply await_operation(JsonReply operation, Duration limit, const std::stop_token& stop,
                                        const std::function<std::string(const std::string& name)>& ask);

}  // namespace stepdown::gce
