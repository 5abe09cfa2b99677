#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace stepdown::gke {

struct Flags {
  bool regional = false;
  // Which node pools we may make.
  bool autoprovisioning = false;
  std::int32_t max_autoprovisioned = 15;
  std::vector<std::string> machine_types{
      "e2-standard-2",  "e2-standard-4",  "e2-standard-8",  "e2-standard-16", "e2-standard-32",
      "e2-highcpu-8",   "e2-highcpu-16",  "e2-highcpu-32",  "e2-highmem-4",   "e2-highmem-8",
      "e2-highmem-16",  "n2-standard-48", "n2-standard-64", "n2-highmem-32",  "n2-highmem-64",
      "g2-standard-4",  "g2-standard-8",  "g2-standard-16", "g2-standard-24", "g2-standard-48",
      "g2-standard-96", "a2-highgpu-1g",  "a2-highgpu-2g",  "a2-highgpu-4g",  "a2-highgpu-8g"};
};

}  // namespace stepdown::gke
