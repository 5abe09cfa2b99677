#include <nlohmann/json.hpp>

#include "cli/output.hpp"

namespace stepdown {
namespace {

void print_indented(const auto& value) {
  fmt::print("{}\n", value.dump(2, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace

void print_json(const nlohmann::json& value) { print_indented(value); }

void print_json(const nlohmann::ordered_json& value) { print_indented(value); }

}  // namespace stepdown
