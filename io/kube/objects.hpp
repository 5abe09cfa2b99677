#pragma once

#include "core/model/objects.hpp"
#include "io/codec/kinds.hpp"
#include "io/kube/client.hpp"

namespace stepdown::kube {

// Cache<Namespace> namespaces{client, resource_of(kind_named("Namespace")), decode_namespace};
[[nodiscard]] Resource resource_of(const Kind& kind);

// One list of each kind in the table. Throws Error if a required one fails.
[[nodiscard]] Objects list_objects(const Client& client);

}  // namespace stepdown::kube
