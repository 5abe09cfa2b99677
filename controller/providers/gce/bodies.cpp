#include "controller/providers/gce/bodies.hpp"

#include <nlohmann/json.hpp>

namespace stepdown::gce {

using nlohmann::json;

std::string jwt_header(const std::string& key_id) {
  return json{{"alg", "RS256"}, {"typ", "JWT"}, {"kid", key_id}}.dump();
}

std::string jwt_claims(const std::string& issuer, const std::string& audience, Time issued) {
  const json claims{{"iss", issuer},
                    {"aud", audience},
                    {"scope", "https://www.googleapis.com/auth/cloud-platform"},
                    {"iat", unix_seconds(issued)},
                    {"exp", unix_seconds(issued + 1h)}};
  return claims.dump();
}

std::string create_instances_body(const std::vector<std::string>& names) {
  json body;
  for (const std::string& name : names) body["instances"].push_back({{"name", name}});
  return body.dump();
}

std::string delete_instance_body(const std::string& url) {
  // Skipping an instance that is already going is what makes a repeat harmless.
  return json{{"instances", json::array({url})}, {"skipInstancesOnValidationError", true}}.dump();
}

}  // namespace stepdown::gce
