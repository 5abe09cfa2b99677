#include "io/codec/group_ranking.hpp"

#include <charconv>
#include <cmath>
#include <memory>

#include <re2/re2.h>

#include "core/model/error.hpp"
#include "io/codec/json.hpp"
#include "io/codec/yaml.hpp"

namespace stepdown {
namespace {

template <class Number>
bool read_number(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end();
}

double decode_price(Json value) {
  const std::string text = value.text();
  double price = 0;
  if (!read_number(text, price) || !std::isfinite(price) || price < 0) {
    throw Error("{}: expected a price such as 0.033, not \"{}\"", value.key(), text);
  }
  return price;
}

std::map<Symbol, double> decode_prices(Json map) {
  std::map<Symbol, double> prices;
  for (const Json& price : map.members()) prices[price.key()] = decode_price(price);
  return prices;
}

}  // namespace

GroupPriorities parse_group_priorities(std::string_view yaml) {
  JsonParser parser;
  const Json root = parser.parse(yaml_to_json(yaml));
  if (!root.is_object()) throw Error("expected a list of patterns for each priority, such as 10: [\".*spot.*\"]");
  GroupPriorities priorities;
  for (const Json& level : root.members()) {
    std::int64_t priority = 0;
    if (!read_number(level.key(), priority)) throw Error("the priority \"{}\" is not a whole number", level.key());
    for (const Json& text : level.items()) {
      const auto pattern = std::make_shared<const RE2>(text.text(), RE2::Quiet);
      if (!pattern->ok()) throw Error("priority {}: {}", priority, pattern->error());
      priorities.push_back({priority, [pattern](std::string_view id) { return RE2::PartialMatch(id, *pattern); }});
    }
  }
  return priorities;
}

PriceTable parse_price_table(std::string_view yaml) {
  JsonParser parser;
  const Json root = parser.parse(yaml_to_json(yaml));
  if (!root.is_object()) throw Error("expected prices by name, such as cpu: 0.033");
  PriceTable table;
  for (const Json& entry : root.members()) {
    if (entry.key() == "cpu") {
      table.core = decode_price(entry);
    } else if (entry.key() == "memory") {
      table.gibibyte = decode_price(entry);
    } else if (entry.key() == "gpu") {
      table.gpu = decode_price(entry);
    } else if (entry.key() == "machineTypes") {
      table.machine_types = decode_prices(entry);
    } else if (entry.key() == "groups") {
      table.groups = decode_prices(entry);
    } else {
      throw Error("unknown key \"{}\": expected cpu, memory, gpu, machineTypes or groups", entry.key());
    }
  }
  if (table.core == 0 || table.gibibyte == 0) throw Error("cpu and memory each need a price above 0");
  return table;
}

}  // namespace stepdown
