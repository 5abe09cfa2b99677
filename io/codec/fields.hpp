#pragma once

// Decoders for the values that many kinds of object contain. Each throws an Error that names the field at fault.

#include <optional>
#include <vector>

#include "core/model/placement.hpp"
#include "core/model/resources.hpp"
#include "core/model/time.hpp"
#include "io/codec/json.hpp"

namespace stepdown {

// An object typed without a namespace is in "default", as kubectl would have it.
[[nodiscard]] Symbol decode_namespace_of(Json object);
[[nodiscard]] Labels decode_labels(Json map);
// Drops long values, such as kubectl's copy of the whole object.
[[nodiscard]] Labels decode_short_annotations(Json map);
[[nodiscard]] std::vector<Symbol> decode_symbols(Json list);
[[nodiscard]] FewSymbols decode_few_symbols(Json list);
[[nodiscard]] Quantity decode_quantity(Json value);
// A ResourceList is made for a handful of entries, and would take minutes over a few megabytes of them.
[[nodiscard]] ResourceList decode_resource_list(Json map, std::size_t most = 1000);
[[nodiscard]] std::optional<Time> decode_time(Json value);
[[nodiscard]] std::optional<Effect> decode_effect(Json value);
// A selector that Kubernetes could not parse is kept: see Selector::fault.
[[nodiscard]] std::optional<Selector> decode_selector(Json selector);
[[nodiscard]] NodeSelectorTerm decode_node_selector_term(Json term);
[[nodiscard]] std::optional<NodeAffinity> decode_node_affinity(Json node_selector);

}  // namespace stepdown
