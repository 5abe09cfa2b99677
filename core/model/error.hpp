#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/format.h>

namespace stepdown {

// Bad outside input, or a failed outside call. The message is one line that names the cause.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace stepdown
