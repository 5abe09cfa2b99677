#pragma once

// What `stepdown admit` prints.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/output.hpp"
#include "core/sizing/survey.hpp"

namespace stepdown {

struct AdmissionPreview {
  Submission pod;
  sizing::Sizing sizing;
  std::optional<std::string> refused_before;  // why the API server would refuse the pod without the webhook
  std::vector<std::string> notes;

  [[nodiscard]] bool sized() const { return sizing.outcome == sizing::Outcome::Sized; }
  [[nodiscard]] const PodContainers& after() const { return sized() ? sizing.after : pod.spec; }
};

using Surveys = std::map<std::string, sizing::Survey>;  // by namespace

void print_previews(const std::vector<AdmissionPreview>& previews, Format format);
void print_surveys(const Surveys& surveys, Format format);

}  // namespace stepdown
