#include "cli/output/recommend_report.hpp"

#include <cmath>

#include <nlohmann/json.hpp>

namespace stepdown {
namespace {

// To a millionth, so that a figure from a history is written as it was read.
double in_units_of(Quantity amount, double unit) { return std::round(amount.to_double() / unit * 1e6) / 1e6; }

nlohmann::ordered_json cpu_and_memory(Quantity cpu, Quantity memory) {
  return {{"cpu", in_units_of(cpu, 1)}, {"memoryMiB", in_units_of(memory, 0x1p20)}};
}

nlohmann::ordered_json cpu_and_memory(Size size) { return cpu_and_memory(size.cpu(), size.memory()); }

std::string amount_or_dash(const Symbol& resource, Quantity amount) {
  if (amount.is_zero()) return "-";
  return resource == kCpu ? amount.decimal() : amount.binary();
}

// In the words of the job's engine. Empty if nothing is to change.
std::string what_to_write(const Recommendation& job) {
  if (job.request == job.estimate.requested) return {};
  const auto fields = [&](std::string_view cpu, std::string_view memory) {
    std::vector<std::string> all;
    if (job.request.millicores > 0) all.push_back(fmt::format("{}: \"{}\"", cpu, job.request.cpu().decimal()));
    if (job.request.mebibytes > 0) all.push_back(fmt::format("{}: \"{}\"", memory, job.request.memory().binary()));
    return fmt::format("{}", fmt::join(all, ", "));
  };
  const std::string requests = "{requests: {" + fields("cpu", "memory") + "}}";
  switch (job.engine) {
    case Engine::Tekton: return "computeResources: " + requests;
    case Engine::GitLab: return "variables: {" + fields("KUBERNETES_CPU_REQUEST", "KUBERNETES_MEMORY_REQUEST") + "}";
    case Engine::Jenkins: return fields("resourceRequestCpu", "resourceRequestMemory");
    case Engine::Woodpecker: return "backend_options: {kubernetes: {resources: " + requests + "}}";
    default: return "resources: " + requests;
  }
}

std::string remark_on(const Recommendation& job) {
  if (job.estimate.distrust) return describe(*job.estimate.distrust);
  if (job.estimate.slowed) return "its builds were slower with less cpu";
  const auto too_low = [&](std::int32_t Size::* amount) {
    return job.estimate.raised.*amount > std::max(job.request.*amount, job.estimate.requested.*amount);
  };
  if (too_low(&Size::mebibytes)) return "it uses more memory than it requests";
  return too_low(&Size::millicores) ? "it uses more cpu than it requests" : "";
}

nlohmann::ordered_json recommendation_json(const Recommendation& job) {
  return {{"namespace", job.ns.str()},
          {"job", job.job.str()},
          {"builds", job.builds},
          {"requests", cpu_and_memory(job.estimate.requested)},
          {"uses", cpu_and_memory(job.estimate.used)},
          {"recommended", cpu_and_memory(job.request)},
          {"givenBack", {{"coreHours", job.core_hours()}, {"gibHours", job.gib_hours()}}},
          {"write", what_to_write(job)},
          {"note", remark_on(job)}};
}

std::vector<Cell> recommendation_row(const Recommendation& job) {
  const std::string write = what_to_write(job);
  const std::string remark = remark_on(job);
  const std::string advice = write.empty() ? "no change" : write;
  return {
      job.ns.empty() ? job.job.str() : fmt::format("{}/{}", job.ns, job.job),
      fmt::to_string(job.builds),
      amount_or_dash(kCpu, job.estimate.requested.cpu()),
      amount_or_dash(kCpu, job.estimate.used.cpu()),
      amount_or_dash(kMemory, job.estimate.requested.memory()),
      amount_or_dash(kMemory, job.estimate.used.memory()),
      fmt::format("{:.1f}", job.core_hours()),
      fmt::format("{:.1f}", job.gib_hours()),
      {remark.empty() ? advice : fmt::format("{} # {}", advice, remark), write.empty() ? Colour::Dim : Colour::Green}};
}

struct BacktestTotals {
  Quantity requested;
  Quantity sized;
  std::size_t newly_over = 0;  // builds whose use fits their author's request, but not ours

  void add(Quantity authors, Quantity ours, std::optional<Quantity> used) {
    requested += authors;
    sized += ours;
    if (used && *used > ours && *used <= authors) ++newly_over;
  }
};

}  // namespace

void print_recommendations(std::span<const Recommendation> jobs, Format format) {
  if (format == Format::Json) {
    nlohmann::ordered_json all = nlohmann::ordered_json::array();
    for (const Recommendation& job : jobs) all.push_back(recommendation_json(job));
    return print_json(nlohmann::ordered_json{{"jobs", std::move(all)}});
  }
  if (jobs.empty()) return print_line("No job has a recorded build yet.");
  Table table{{"JOB", "BUILDS", "CPU", "USES", "MEMORY", "USES", "CORE-HOURS", "GIB-HOURS", "WRITE"}};
  for (const Recommendation& job : jobs) table.add(recommendation_row(job));
  table.print();
  print_line("Amounts are for all of a pod's containers together. The hours are what the new requests would have saved",
             Colour::Dim);
  print_line("on these builds; one without a duration counts as an hour.", Colour::Dim);
}

void print_backtest(std::span<const PastBuild> history, std::span<const PastBuild> sized, Format format) {
  if (format == Format::Json) {
    nlohmann::ordered_json builds = nlohmann::ordered_json::array();
    for (const PastBuild& build : sized) builds.push_back(cpu_and_memory(build.cpu, build.memory));
    return print_json(nlohmann::ordered_json{{"builds", std::move(builds)}});
  }
  BacktestTotals cpu;
  BacktestTotals memory;
  for (std::size_t i = 0; i < history.size(); ++i) {
    cpu.add(history[i].cpu, sized[i].cpu, history[i].cpu_used);
    memory.add(history[i].memory, sized[i].memory, history[i].memory_peak);
  }
  Table table{{"RESOURCE", "GIVEN BACK", "BUILDS NEWLY OVER THEIR REQUEST"}};
  for (const auto& [resource, totals] : {std::pair{"cpu", cpu}, std::pair{"memory", memory}}) {
    if (totals.requested.is_zero()) continue;
    table.add({resource, fmt::format("{:.1f}%", 100 * ratio(totals.requested - totals.sized, totals.requested)),
               fmt::format("{} of {} ({:.1f}%)", totals.newly_over, history.size(),
                           100 * static_cast<double>(totals.newly_over) / static_cast<double>(history.size()))});
  }
  table.print();
}

}  // namespace stepdown
