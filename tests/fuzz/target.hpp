#pragma once

// Each target defines fuzz(). It may throw Error, which is how bad input is refused; anything else is a finding.

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "core/model/error.hpp"

namespace stepdown {

void fuzz(std::string_view input);

inline void insist(bool holds) {
  if (!holds) std::abort();
}

}  // namespace stepdown

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    stepdown::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const stepdown::Error& refusal) {
    stepdown::insist(*refusal.what() != '\0');
  }
  return 0;
}
