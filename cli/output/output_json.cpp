#include <nlohmann/json.hpp>

#include "cli/output/output.hpp"

namespace stepdown {
namespace {

void print_indented(const auto& value) {
  // In ASCII, because JSON lets through U+0080 to U+009F, which terminals obey.
  fmt::print("{}\n", value.dump(2, ' ', true, nlohmann::json::error_handler_t::replace));
}

}  // namespace

void print_json(const nlohmann::json& value) { print_indented(value); }

void print_json(const nlohmann::ordered_json& value) { print_indented(value); }

}  // namespace stepdown
