#pragma once

#include <stop_token>
#include <string>

#include "controller/providers/aws/endpoints.hpp"
#include "controller/providers/aws/signature.hpp"
#include "controller/providers/cloud/renewing.hpp"

namespace stepdown::aws {

// $AWS_REGION, $AWS_DEFAULT_REGION, or the instance's own. Throws Error.
[[nodiscard]] std::string find_region(const std::stop_token& stop);

// From the first source that is set up, in the SDKs' order: environment, web identity, shared file, container,
// instance. A source that is set up and fails throws Error: the next might have other rights.
[[nodiscard]] Expiring<Credentials> find_credentials(const Endpoints& endpoints, const std::string& region,
                                                     const std::stop_token& stop);

// The SDKs' rule for container credentials: TLS, or loopback, or the address of ECS's or EKS's agent.
[[nodiscard]] bool may_serve_credentials(const net::Url& url);

}  // namespace stepdown::aws
