#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "controller/providers/cloud/ini.hpp"
#include "io/net/client.hpp"

namespace stepdown::aws {

struct Service {
  const char* name;
  const char* variable;  // that overrides its URL
};

inline constexpr Service kAutoScaling{"autoscaling", "AWS_ENDPOINT_URL_AUTO_SCALING"};
inline constexpr Service kEc2{"ec2", "AWS_ENDPOINT_URL_EC2"};
inline constexpr Service kEks{"eks", "AWS_ENDPOINT_URL_EKS"};
inline constexpr Service kSts{"sts", "AWS_ENDPOINT_URL_STS"};

struct Location {
  std::string url;
  std::string signing_region;
};

// Where the services are: as --cloud-config says, else the environment, else AWS.
class Endpoints {
 public:
  // Throws Error for an override that is incomplete or no URL.
  explicit Endpoints(const IniFile& cloud_config);

  [[nodiscard]] Location of(const Service& service, const std::string& region) const;
  // Trusts $AWS_CA_BUNDLE, if that is set, in place of the system's roots.
  [[nodiscard]] const net::ClientOptions& client_options() const { return client_options_; }

 private:
  struct Override {
    std::string service;
    std::string region;
    Location location;
  };
  std::vector<Override> overrides_;
  net::ClientOptions client_options_;
};

}  // namespace stepdown::aws
