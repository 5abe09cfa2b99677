#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace stepdown {

// Bad outside input, or a failed outside call. The message is one line that names the cause.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(with_nuls_spelt_out(fmt::format(format, std::forward<Args>(args)...))) {}

 private:
  // A message may quote the input, and what() would end at its first NUL.
  static std::string with_nuls_spelt_out(std::string_view message);
};

}  // namespace stepdown
