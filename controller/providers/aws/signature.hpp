#pragma once

#include <string>
#include <string_view>

#include "core/model/time.hpp"
#include "io/net/http.hpp"

namespace stepdown::aws {

struct Credentials {
  std::string key_id;
  std::string secret;
  std::string session_token;  // of temporary ones
};

struct Scope {
  std::string region;
  std::string service;
};

// Signature Version 4, over every header that the request has. It must have Host, and no query.
void sign(net::Request& request, std::string_view path, const Credentials& credentials, const Scope& scope, Time now);

}  // namespace stepdown::aws
