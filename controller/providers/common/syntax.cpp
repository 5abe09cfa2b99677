#include "controller/providers/common/syntax.hpp"

#include <charconv>
#include <ranges>

#include "core/model/error.hpp"
#include "io/os/file.hpp"

namespace stepdown {
namespace {

template <class Number>
std::optional<Number> non_negative(std::string_view text) {
  text = trimmed(text);
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() && number >= 0 ? std::optional{number} : std::nullopt;
}

std::optional<double> parse_fraction(std::string_view text) {
  const auto number = non_negative<double>(text);
  return number <= 1.0 ? number : std::nullopt;
}

std::optional<Duration> parse_wait(std::string_view text) {
  const auto duration = parse_duration(trimmed(text));
  return duration >= 0ms ? duration : std::nullopt;
}

std::optional<bool> parse_switch(std::string_view text) {
  if (text == "true" || text == "True" || text == "TRUE" || text == "1") return true;
  if (text == "false" || text == "False" || text == "FALSE" || text == "0") return false;
  return std::nullopt;
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto& range : std::views::split(text, separator)) {
    if (const std::string_view part = trimmed({range.begin(), range.end()}); !part.empty()) parts.push_back(part);
  }
  return parts;
}

int parse_count(std::string_view text, std::string_view what) {
  const auto count = non_negative<int>(text);
  if (!count) throw Error("{} is not a whole number of 0 or more: \"{:.40}\"", what, text);
  return *count;
}

Labels parse_labels(std::string_view text) {
  Labels labels;
  for (const std::string_view pair : split(text, ',')) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string_view::npos) throw Error("\"{:.80}\" is not key=value", pair);
    labels[trimmed(pair.substr(0, equals))] = trimmed(pair.substr(equals + 1));
  }
  return labels;
}

std::vector<Taint> parse_taints(std::string_view text) {
  std::vector<Taint> taints;
  for (const std::string_view taint : split(text, ',')) taints.push_back(Taint::parse(taint));
  return taints;
}

NodeRange parse_node_range(std::string_view text) try {
  const std::size_t first = text.find(':');
  const std::size_t second = text.find(':', first + 1);
  if (second == std::string_view::npos || second + 1 == text.size()) throw Error("write MIN:MAX:NAME");
  NodeRange range{parse_count(text.substr(0, first), "MIN"),
                  parse_count(text.substr(first + 1, second - first - 1), "MAX"), std::string{text.substr(second + 1)}};
  if (range.max < range.min) throw Error("MAX is less than MIN");
  return range;
} catch (const Error& error) {
  throw Error("--nodes={}: {}", text, error.what());
}

GroupOptions parse_group_options(const std::function<std::string(std::string_view)>& value_of) {
  return {.utilization_threshold = parse_fraction(value_of("scaledownutilizationthreshold")),
          .gpu_utilization_threshold = parse_fraction(value_of("scaledowngpuutilizationthreshold")),
          .unneeded_time = parse_wait(value_of("scaledownunneededtime")),
          .unready_time = parse_wait(value_of("scaledownunreadytime")),
          .provision_time = parse_wait(value_of("maxnodeprovisiontime")),
          .ignore_daemonsets_utilization = parse_switch(value_of("ignoredaemonsetsutilization"))};
}

}  // namespace stepdown
