#pragma once

// What `stepdown admit` prints.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/output/output.hpp"
#include "core/sizing/savings.hpp"

namespace stepdown {

struct AdmissionPreview {
  Submission pod;
  sizing::Sizing sizing;
  std::optional<std::string> refused_before;  // why the API server would refuse the pod without the webhook
  std::optional<std::string> refused_after;   // and with it
  std::vector<std::string> notes;

  [[nodiscard]] bool sized() const { return sizing.outcome == sizing::Outcome::Sized; }
  [[nodiscard]] const PodContainers& after() const { return sized() ? sizing.after : pod.spec; }
};

using SavingsByNamespace = std::map<std::string, sizing::Savings>;  // by namespace

void print_previews(const std::vector<AdmissionPreview>& previews, Format format);
void print_savings(const SavingsByNamespace& by_namespace, Format format);

}  // namespace stepdown
