#pragma once

#include <string>
#include <string_view>

#include "core/model/time.hpp"

namespace stepdown::gce {

// A service account's key file.
struct ServiceAccount {
  std::string project;
  std::string email;
  std::string key_id;
  std::string private_key;  // PEM
  std::string token_url;

  // Throws Error, also if the key cannot sign.
  [[nodiscard]] static ServiceAccount parse(std::string_view json);

  // The signed JWT that `token_url` trades for an access token.
  [[nodiscard]] std::string assertion(Time now) const;
};

}  // namespace stepdown::gce
