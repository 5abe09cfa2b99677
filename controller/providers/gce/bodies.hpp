#pragma once

// The JSON that we send.

#include <string>
#include <vector>

#include "core/model/time.hpp"

namespace stepdown::gce {

[[nodiscard]] std::string jwt_header(const std::string& key_id);
[[nodiscard]] std::string jwt_claims(const std::string& issuer, const std::string& audience, Time issued);

[[nodiscard]] std::string create_instances_body(const std::vector<std::string>& names);
[[nodiscard]] std::string delete_instance_body(const std::string& url);

}  // namespace stepdown::gce
