#include "controller/providers/aws/endpoints.hpp"

#include "io/os/file.hpp"

namespace stepdown::aws {

Endpoints::Endpoints(const IniFile& cloud_config) {
  for (auto [name, section] : cloud_config) {
    if (!name.starts_with("serviceoverride")) continue;
    const Override& added = overrides_.emplace_back(
        Override{section["service"], section["region"], {section["url"], section["signingregion"]}});
    if (added.service.empty() || added.region.empty() || added.location.url.empty()) {
      throw Error("--cloud-config: [{}] needs Service, Region and URL", name);
    }
    (void)net::Url::parse(added.location.url);
  }
  for (const Service& service : {kAutoScaling, kEc2, kEks, kSts}) (void)net::Url::parse(of(service, "any").url);
  if (const std::string bundle = environment("AWS_CA_BUNDLE"); !bundle.empty()) {
    client_options_.tls.authorities = read_file(bundle);
  }
}

Location Endpoints::of(const Service& service, const std::string& region) const {
  for (const auto& [name, where, location] : overrides_) {
    if (name == service.name && where == region) {
      return {location.url, location.signing_region.empty() ? region : location.signing_region};
    }
  }
  for (const char* variable : {service.variable, "AWS_ENDPOINT_URL"}) {
    if (std::string url = environment(variable); !url.empty()) return {url, region};
  }
  return {fmt::format("https://{}.{}.amazonaws.com{}", service.name, region, region.starts_with("cn-") ? ".cn" : ""),
          region};
}

}  // namespace stepdown::aws
