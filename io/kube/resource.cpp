#include "io/kube/resource.hpp"

#include <fmt/format.h>

#include "io/net/url.hpp"

namespace stepdown::kube {
namespace {

template <class Field>
Resource changed(Resource resource, Field Resource::* field, Field value) {
  resource.*field = std::move(value);
  return resource;
}

}  // namespace

Resource Resource::as_optional() const { return changed(*this, &Resource::optional, true); }

Resource Resource::with_cached_first_list() const { return changed(*this, &Resource::first_list, Freshness::Cached); }

Resource Resource::in(std::string name_space) const { return changed(*this, &Resource::ns, std::move(name_space)); }

Resource Resource::with_fields(std::string selector) const {
  return changed(*this, &Resource::field_selector, std::move(selector));
}

Resource Resource::with_labels(std::string selector) const {
  return changed(*this, &Resource::label_selector, std::move(selector));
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
