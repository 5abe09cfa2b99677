#include "cli/output/overview_text.hpp"

#include <fmt/ranges.h>

#include "cli/output/output.hpp"
#include "io/codec/fields.hpp"

namespace stepdown {
namespace {

// A screenful. -o json has more.
constexpr std::size_t kMaxRows = 20;

using Row = std::vector<Cell>;

std::string time_since(Json time, Time now) {
  return time ? format_age(std::max<Duration>(now - decode_time(time).value_or(now), 0s)) : "-";
}

std::string time_until(Json time, Time now) {
  const Duration left = decode_time(time).value_or(now) - now;
  return left >= 1s ? "in " + format_age(left) : "now";
}

std::string or_dash(Json text) { return text.text().empty() ? "-" : text.text(); }

// `total` counts those too that the controller has left out of the list.
void print_rows(const std::vector<std::string>& headings, Json list, std::int64_t total,
                const std::function<Row(Json)>& row_of) {
  std::vector<Json> items = list.items();
  if (items.empty()) return;
  total = std::max<std::int64_t>(total, std::ssize(items));
  items.resize(std::min(items.size(), kMaxRows));
  Table table{headings};
  for (const Json& item : items) table.add(row_of(item));
  print_line();
  table.print();
  if (total > std::ssize(items)) print_line(fmt::format("and {} more", total - std::ssize(items)), Colour::Dim);
}

Cell group_state(Json group, Time now) {
  if (const Json backoff = group["backoff"]) {
    return {fmt::format("backed off, to be tried {}: {}", time_until(backoff["until"], now), backoff["message"].text()),
            Colour::Red};
  }
  if (group["cannotGrow"]) return {"cannot grow: " + group["cannotGrow"].text(), Colour::Red};
  if (!group["healthy"].boolean()) return {"too many nodes are unready", Colour::Red};
  if (group["target"].integer() >= group["max"].integer()) return {"full", Colour::Yellow};
  return group["upcoming"].integer() > 0 ? "growing" : "-";
}

}  // namespace

void print_overview(const RunningController& controller, Time now) {
  JsonParser parser;
  const Json overview = parser.parse(controller.overview);
  print_line(fmt::format("The controller in the namespace {} is {}, as of {} ago.", controller.ns,
                         overview["role"].text(), time_since(overview["time"], now)),
             Colour::Bold);
  if (!controller.flags.empty())
    print_line(fmt::format("It decides by {}", fmt::join(controller.flags, " ")), Colour::Dim);
  if (const Json halted = overview["halted"]) {
    print_line(fmt::format("No node is removed now: {}.", halted["message"].text()), Colour::Yellow);
  } else if (const Json cooldown = overview["cooldownUntil"]) {
    print_line(fmt::format("A cooldown holds back removals, and ends {}.", time_until(cooldown, now)));
  }

  std::int64_t nodes = 0;
  for (const Json& count : overview["nodeCounts"].members()) nodes += count.int32();
  const std::int64_t spare = nodes - overview["nodeCounts"]["unremovable"].int32();
  const std::int64_t waiting = overview["waitingCount"].int32();
  print_line(fmt::format("{}, {} spare; {} waiting.", counted(static_cast<std::size_t>(nodes), "node"), spare,
                         counted(static_cast<std::size_t>(waiting), "pod")));

  print_rows({"GROUP", "READY", "COMING", "MIN", "MAX", "STATE"}, overview["groups"], 0, [&](Json group) {
    return Row{group["name"].text(), group["ready"].text(), group["upcoming"].text(),
               group["min"].text(),  group["max"].text(),   group_state(group, now)};
  });
  print_rows({"HEADROOM", "WANTED", "FREE", "DETAIL"}, overview["headroom"], 0, [](Json headroom) {
    return Row{headroom["name"].text(), headroom["wanted"].text(), headroom["free"].text(),
               or_dash(headroom["message"])};
  });
  print_rows({"SPARE NODE", "GROUP", "STATE", "FOR", "DETAIL"}, overview["spareNodes"], spare, [&](Json node) {
    return Row{node["name"].text(), or_dash(node["group"]), node["state"].text(), time_since(node["since"], now),
               node["due"] ? "due " + time_until(node["due"], now) : or_dash(node["message"])};
  });
  print_rows({"WAITING POD", "FOR", "CAUSE", "WHY"}, overview["waiting"], waiting, [&](Json wait) {
    return Row{wait["pod"].text(), time_since(wait["since"], now), Cell{wait["cause"].text(), Colour::Yellow},
               wait["message"].text()};
  });
}

}  // namespace stepdown
