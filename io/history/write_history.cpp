#include "io/history/write_history.hpp"

#include <cmath>
#include <iterator>

#include <csv.h>

#include "io/history/cells.hpp"
#include "io/log/log.hpp"

namespace stepdown {
namespace {

std::string name_cell(const Symbol& name) {
  if (name.empty()) return {};
  const std::string text = history::with_formula_guards(log::printable(name.str()));
  std::string cell(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(cell.data(), cell.size(), text.data(), text.size());
  return cell;
}

std::string cores_cell(std::optional<Quantity> cpu) {
  return cpu ? fmt::to_string(static_cast<double>(cpu->to_millis()) / 1000) : "";
}

std::string mebibytes_cell(std::optional<Quantity> memory) {
  return memory ? fmt::to_string(std::ceil(memory->to_double() / 0x1p20)) : "";
}

}  // namespace

std::string format_history(std::span<const PastBuild> builds) {
  std::string text = "arrival,duration,cpu,memory_mib,namespace,job,run,cpu_used,memory_peak_mib,oom_killed\n";
  for (const PastBuild& build : builds) {
    fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{},{},{},{},{}\n", format_time(Time{build.arrival}),
                   build.duration ? fmt::to_string(to_seconds(*build.duration)) : "", cores_cell(build.cpu),
                   mebibytes_cell(build.memory), name_cell(build.ns), name_cell(build.job), name_cell(build.run),
                   cores_cell(build.cpu_used), mebibytes_cell(build.memory_peak), build.oom_killed);
  }
  return text;
}

std::string format_nodes(std::span<const PastNode> nodes) {
  std::string text = "arrival,duration,cpu,memory_mib,node,builds\n";
  for (const PastNode& node : nodes) {
    fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{}\n", format_time(node.from), to_seconds(node.duration),
                   cores_cell(node.cpu), mebibytes_cell(node.memory), name_cell(node.name), node.builds);
  }
  return text;
}

}  // namespace stepdown
