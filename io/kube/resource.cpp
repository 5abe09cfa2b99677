#include "io/kube/resource.hpp"

#include <fmt/format.h>

#include "io/net/url.hpp"

namespace stepdown::kube {

Resource Resource::as_optional() const { return {api_version, plural, ns, field_selector, label_selector, true}; }

Resource Resource::in(std::string name_space) const {
  return {api_version, plural, std::move(name_space), field_selector, label_selector, optional};
}

Resource Resource::with_fields(std::string selector) const {
  return {api_version, plural, ns, std::move(selector), label_selector, optional};
}

Resource Resource::with_labels(std::string selector) const {
  return {api_version, plural, ns, field_selector, std::move(selector), optional};
}

std::string Resource::path() const {
  const bool core_group = api_version.find('/') == std::string::npos;
  const std::string scope = ns.empty() ? "" : "/namespaces/" + net::escape(ns);
  return fmt::format("/{}/{}{}/{}", core_group ? "api" : "apis", api_version, scope, plural);
}

std::string Resource::path(std::string_view name, std::string_view subresource) const {
  return fmt::format("{}/{}{}{}", path(), net::escape(name), subresource.empty() ? "" : "/", subresource);
}

}  // namespace stepdown::kube
