#include "cli/output/study_page.hpp"

#include <algorithm>
#include <ranges>
#include <sstream>

#include "cli/output/chart.hpp"

namespace stepdown {
namespace {

// It is written as XML text, so it must do without the characters that XML escapes.
constexpr const char* kPageStyle = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: white; max-width: 56rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.7rem; line-height: 1.25 } h2 { font-size: 1.15rem; margin-top: 2.2rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { text-align: right; padding: .35rem .6rem; border-bottom: 1px solid #dde2e8 }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
pre { background: #f3f5f8; padding: .8rem 1rem; overflow-x: auto }
svg text { font-size: 13px; fill: #4a5565 }
polyline { fill: none; stroke: currentColor; stroke-width: 1.7; stroke-linejoin: round } circle { fill: currentColor }
span { margin-right: 1.2rem; font-size: .9rem; display: inline-block }
.grid { color: #dde2e8; stroke-width: 1 } .paid { color: #a8326e } .withoutRetiring { color: #b85c00 }
.given { color: #1160c4 } .withMeasuredSizing, .frontier { color: #0b7d57 } .floor, .tried { color: #7b8594 }
polyline.floor { fill: #e9ecf0; stroke: none }
)";

pugi::xml_node add_element(pugi::xml_node parent, const char* tag, std::string_view text) {
  pugi::xml_node element = parent.append_child(tag);
  element.text() = log::printable(text).c_str();
  return element;
}

void add_table(pugi::xml_node body, const TextRows& rows) {
  pugi::xml_node table = body.append_child("table");
  for (const auto& row : rows) {
    pugi::xml_node line = table.append_child("tr");
    for (const std::string& cell : row) add_element(line, &row == &rows.front() ? "th" : "td", cell);
  }
}

std::string headline(const simulation::Comparison& comparison) {
  const StudyLine baseline = study_lines(comparison).front();
  const simulation::Bill& bill = comparison.given.bill;
  if (baseline.bill == &bill || expense(*baseline.bill) == 0) {
    return fmt::format("These builds would have taken {:.0f} node-hours", bill.node_hours);
  }
  const double saved = 1 - expense(bill) / expense(*baseline.bill);
  return fmt::format("{} would have cost {:.0f}% {} than {}", comparison.paid ? "stepdown" : "Retiring nodes",
                     100 * std::abs(saved), saved >= 0 ? "less" : "more",
                     comparison.paid ? "was paid" : "stepdown without it");
}

void add_nodes_over_time(pugi::xml_node body, const StudyReport& report) {
  const Duration length = report.study.load.length;
  const bool in_days = length > 96h;
  const double span = to_hours(length) / (in_days ? 24 : 1);
  const std::vector<StudyLine> lines = study_lines(report.comparison);
  double most = 0;
  for (const StudyLine& line : lines) most = std::max(most, std::ranges::max(line.bill->mean_nodes));

  add_element(body, "h2", "Nodes over time");
  pugi::xml_node legend = body.append_child("p");
  for (const StudyLine& line : lines) {
    add_element(legend, "span", fmt::format("■ {}", line.label)).append_attribute("class") =
        std::string{line.key}.c_str();
  }
  Chart chart{body, {fmt::format("{} from the first build", in_days ? "Days" : "Hours"), span}, {"Nodes", most}};
  for (const StudyLine& line : std::views::reverse(lines)) {
    std::vector<Point> points{{0, 0}};
    for (const double nodes : line.bill->mean_nodes) {
      points.push_back({span * (static_cast<double>(points.size()) - 0.5) / simulation::kPeriods, nodes});
    }
    if (line.bill == &report.comparison.floor) points.push_back({span, 0});
    chart.add_line(points, std::string{line.key});
  }
}

void add_trade_off(pugi::xml_node body, const StudyReport& report) {
  const auto place = [](const simulation::Prediction& prediction) {
    return Point{to_seconds(prediction.p95_wait), expense(prediction.bill)};
  };
  const Point given = place(report.comparison.given);
  Point most = given;
  std::vector<Point> frontier;
  for (const simulation::Trial& trial : report.trials) {
    const Point point = place(trial.prediction);
    most = {std::max(most.x, point.x), std::max(most.y, point.y)};
    if (trial.on_frontier) frontier.push_back(point);
  }
  add_element(body, "h2", "Cost against waiting");
  add_element(body, "p", "Each dot is a setting. The line joins those that no other beats on both counts.");
  Chart chart{body, {"p95 wait, in seconds", most.x}, {report.comparison.floor.cost ? "Cost" : "Core-hours", most.y}};
  chart.add_line(frontier, "frontier");
  for (const simulation::Trial& trial : report.trials) {
    chart.add_dot(place(trial.prediction), trial.on_frontier ? "frontier" : "tried", helm_values(trial.setting));
  }
  chart.add_dot(given, "given", "These flags");
  chart.add_label(given, "These flags");
  add_table(body, trial_rows(report.trials));

  add_element(body, "h2", "What to install");
  add_element(body, "p", describe_choice(report));
  if (const simulation::Trial* chosen = cheapest_within(report.trials, report.max_p95_wait)) {
    body.append_child("pre").text() = helm_values(chosen->setting).c_str();
  }
}

void add_largest_jobs(pugi::xml_node body, const simulation::Load& load) {
  constexpr std::size_t kShown = 8;
  struct Sum {
    std::string job;
    int builds = 0;
    double core_hours = 0;
  };
  std::map<std::pair<Symbol, Symbol>, Sum> by_job;
  for (const PastBuild& build : load.builds) {
    if (build.job.empty()) continue;
    Sum& sum = by_job[{build.ns, build.job}];
    if (++sum.builds == 1) sum.job = build.ns.empty() ? build.job.str() : fmt::format("{}/{}", build.ns, build.job);
    sum.core_hours += build.cpu.to_double() * to_hours(*build.duration);
  }
  if (by_job.empty()) return;
  std::vector<Sum> sums;
  std::ranges::copy(std::views::values(by_job), std::back_inserter(sums));
  std::ranges::stable_sort(sums, std::greater{}, &Sum::core_hours);
  TextRows rows{{"Job", "Builds", "Core-hours requested"}};
  for (const Sum& sum : sums | std::views::take(kShown)) {
    rows.push_back({sum.job, std::to_string(sum.builds), fmt::format("{:.1f}", sum.core_hours)});
  }
  add_element(body, "h2", "The largest jobs");
  add_table(body, rows);
}

void add_assumptions(pugi::xml_node body, const StudyReport& report) {
  add_element(body, "h2", "What this assumes");
  pugi::xml_node list = body.append_child("ul");
  add_element(list, "li",
              "This is a simulation: stepdown's own control loop, against a model of the scheduler. The line without "
              "retiring is stepdown too, not another autoscaler.");
  for (const simulation::GroupSpec& group : report.study.groups) add_element(list, "li", describe_group(group));
  add_element(list, "li",
              "Any build can use any group, takes as long as it did, and shares its node only with builds.");
  add_element(list, "li", "No launch fails. Discounts, reservations and a cloud's least charge are not counted.");
}

}  // namespace

std::string study_page(const StudyReport& report) {
  pugi::xml_document document;
  pugi::xml_node head = document.append_child("head");
  add_element(head, "title", "stepdown: " + report.source);
  head.append_child("style").text() = kPageStyle;
  pugi::xml_node body = document.append_child("body");
  add_element(body, "h1", headline(report.comparison));
  add_element(body, "p", describe_load(report));
  add_table(body, comparison_rows(report.comparison));
  add_nodes_over_time(body, report);
  if (!report.trials.empty()) add_trade_off(body, report);
  add_largest_jobs(body, report.study.load);
  add_assumptions(body, report);

  std::ostringstream page;
  page << R"(<!DOCTYPE html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">)";
  document.print(page, "", pugi::format_raw | pugi::format_no_empty_element_tags);
  return std::move(page).str() + "</html>\n";
}

}  // namespace stepdown
