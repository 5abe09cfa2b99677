#include "simulation/study/example.hpp"

#include <array>
#include <span>

#include <fmt/format.h>

#include "simulation/chance.hpp"

namespace stepdown::simulation {
namespace {

constexpr Duration kFirstMorning = std::chrono::sys_days{std::chrono::January / 5 / 2026}.time_since_epoch();

struct ExampleJob {
  const char* name;
  int stage;
  int cores;
  int gibibytes;
  Duration median;
  double share_used;  // of its requests
};

constexpr std::array<ExampleJob, 5> kPullRequest{{{"checkout", 0, 1, 1, 40s, 0.3},
                                                  {"lint", 1, 2, 4, 3min, 0.5},
                                                  {"compile", 1, 6, 16, 8min, 0.7},
                                                  {"unit-tests", 2, 4, 12, 6min, 0.4},
                                                  {"browser-tests", 2, 4, 16, 18min, 0.35}}};
constexpr std::array<ExampleJob, 2> kNightly{{{"release-build", 0, 8, 24, 35min, 0.8}, {"soak", 1, 2, 8, 90min, 0.3}}};

// From 0 to 1.
double busyness(Duration at) {
  const double hour = to_hours(at % 24h);
  const auto peak = [&](double centre, double width) { return std::exp(-std::pow((hour - centre) / width, 2)); };
  return 0.03 + 0.95 * peak(10.5, 1.6) + 0.75 * peak(15.5, 2);
}

void add_run(std::vector<PastBuild>& history, std::span<const ExampleJob> jobs, Duration at, Chance& chance) {
  const Symbol run = fmt::format("run-{}", history.size());
  Duration stage_ends = at;
  int stage = 0;
  for (const ExampleJob& job : jobs) {
    if (std::exchange(stage, job.stage) != job.stage) at = stage_ends;
    const Duration duration = std::chrono::ceil<std::chrono::seconds>(chance.lognormal(job.median, 0.25));
    stage_ends = std::max(stage_ends, at + duration);
    const auto used = [&](int requested) {
      return std::llround(requested * job.share_used * (0.9 + chance.share() / 5));
    };
    history.push_back({.arrival = kFirstMorning + at,
                       .duration = duration,
                       .ns = "ci",
                       .job = job.name,
                       .run = run,
                       .cpu = Quantity::units(job.cores),
                       .memory = Quantity::units(std::int64_t{job.gibibytes} << 30),
                       .cpu_used = Quantity::millis(used(job.cores * 1000)),
                       .memory_peak = Quantity::units(used(job.gibibytes * 1024) << 20)});
  }
}

}  // namespace

std::vector<PastBuild> example_history() {
  Chance chance{1};
  std::vector<PastBuild> history;
  for (Duration at{}; at < 48h; at += std::chrono::ceil<std::chrono::seconds>(chance.until_next(70s))) {
    if (at == 0s || chance.happens(busyness(at))) add_run(history, kPullRequest, at, chance);
  }
  for (const Duration at : {2h, 26h}) {
    for (int platform = 0; platform < 6; ++platform) add_run(history, kNightly, at, chance);
  }
  return history;
}

}  // namespace stepdown::simulation
