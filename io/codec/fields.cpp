#include "io/codec/fields.hpp"

#include "core/model/error.hpp"

namespace stepdown {
namespace {

constexpr std::size_t kMaxAnnotationKept = 256;

void append_requirements(Selector& selector, Json expressions) {
  for (const Json& expression : expressions.items()) {
    selector.requirements.push_back({expression["key"].text(), parse_operator(expression["operator"].string()),
                                     decode_few_symbols(expression["values"])});
  }
}

}  // namespace

Symbol decode_namespace_of(Json object) {
  std::string name = object["metadata"]["namespace"].text();
  return name.empty() ? "default" : std::move(name);
}

Labels decode_labels(Json map) {
  Labels labels;
  for (const Json& value : map.members()) labels[value.key()] = value.text();
  return labels;
}

Labels decode_short_annotations(Json map) {
  Labels annotations;
  for (const Json& value : map.members()) {
    if (std::string text = value.text(); text.size() <= kMaxAnnotationKept) annotations[value.key()] = std::move(text);
  }
  return annotations;
}

std::vector<Symbol> decode_symbols(Json list) {
  std::vector<Symbol> symbols;
  for (const Json& item : list.items()) symbols.emplace_back(item.text());
  return symbols;
}

FewSymbols decode_few_symbols(Json list) {
  const std::vector<Symbol> symbols = decode_symbols(list);
  return {symbols.begin(), symbols.end()};
}

Quantity decode_quantity(Json value) {
  if (!value) return {};
  const std::string text = value.text();
  // The API server ignores spaces around a quantity.
  const auto first = std::min(text.find_first_not_of(' '), text.size());
  const auto quantity = Quantity::parse(std::string_view{text}.substr(first, text.find_last_not_of(' ') + 1 - first));
  if (!quantity) throw Error("{} is not a quantity such as 500m or 2Gi: \"{:.40}\"", value.key(), text);
  return *quantity;
}

ResourceList decode_resource_list(Json map, std::size_t most) {
  const std::vector<Json> values = map.members();
  if (values.size() > most) throw Error("{} names more than {} resources", map.key(), most);
  ResourceList list;
  for (const Json& value : values) {
    const std::string_view name = value.key();
    const Quantity amount = decode_quantity(value);
    (name == "cpu" ? list[kCpu] : name == "memory" ? list[kMemory] : list[name]) = amount;  // spares a look-up
  }
  return list;
}

std::optional<Time> decode_time(Json value) {
  if (!value) return std::nullopt;
  const auto time = parse_time(value.string());
  if (!time) throw Error("{} is not a time such as 2026-01-31T09:00:00Z: \"{:.40}\"", value.key(), value.string());
  return time;
}

std::optional<Effect> decode_effect(Json value) {
  if (value.string().empty()) return std::nullopt;
  const auto effect = parse_effect(value.string());
  if (!effect) throw Error("\"{:.40}\" is not a taint effect", value.string());
  return effect;
}

std::optional<Selector> decode_selector(Json selector) {
  if (!selector) return std::nullopt;
  Selector decoded = Selector::equal_to(decode_labels(selector["matchLabels"]));
  append_requirements(decoded, selector["matchExpressions"]);
  return decoded;
}

NodeSelectorTerm decode_node_selector_term(Json term) {
  NodeSelectorTerm decoded;
  append_requirements(decoded.labels, term["matchExpressions"]);
  append_requirements(decoded.fields, term["matchFields"]);
  return decoded;
}

std::optional<NodeAffinity> decode_node_affinity(Json node_selector) {
  if (!node_selector) return std::nullopt;
  NodeAffinity terms;
  for (const Json& term : node_selector["nodeSelectorTerms"].items()) terms.push_back(decode_node_selector_term(term));
  return terms;
}

}  // namespace stepdown
