#pragma once

// What `simulate` found, for a terminal or a program.

#include <string>
#include <vector>

#include "cli/output/output.hpp"
#include "simulation/study/tuning.hpp"

namespace stepdown {

struct StudyReport {
  std::string source;
  simulation::Study study;
  simulation::Comparison comparison;
  std::vector<simulation::Trial> trials;  // empty without --tune
  Duration max_p95_wait{};
};

void print_study(const StudyReport& report, Format format);

// The rest is shared with the page.

struct StudyLine {
  std::string_view key;  // in JSON
  std::string_view label;
  const simulation::Bill* bill;
  const simulation::Prediction* prediction;  // null if it was not simulated
};

// The baseline comes first, and the floor last.
[[nodiscard]] std::vector<StudyLine> study_lines(const simulation::Comparison& comparison);

// The first row holds the headings.
using TextRows = std::vector<std::vector<std::string>>;
[[nodiscard]] TextRows comparison_rows(const simulation::Comparison& comparison);
// Only of those on the frontier.
[[nodiscard]] TextRows trial_rows(std::span<const simulation::Trial> trials);

[[nodiscard]] std::string describe_load(const StudyReport& report);
[[nodiscard]] std::string describe_group(const simulation::GroupSpec& group);
// What --tune chose, or why it chose nothing.
[[nodiscard]] std::string describe_choice(const StudyReport& report);
[[nodiscard]] std::string helm_values(const simulation::Setting& setting);

}  // namespace stepdown
