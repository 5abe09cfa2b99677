#pragma once

// The protocol of Auto Scaling, EC2 and STS: a form goes in, and XML comes out.

#include "controller/providers/aws/reply.hpp"

namespace stepdown::aws {

struct Action {
  std::string name;
  net::Query parameters;
  CallKind kind = CallKind::Read;
  Deadline send_by = Deadline::max();
};

// Throws CloudError, or Error for a reply that makes no sense.
QueryReply perform(Endpoint& api, std::string_view version, Action action, const std::stop_token& stop);

}  // namespace stepdown::aws
