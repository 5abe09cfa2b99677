#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/model/error.hpp"

namespace stepdown {

// `read_page` takes a page's token, at first "", and returns the next page's, at last "".
inline void read_pages(std::string_view what, const std::function<std::string(const std::string& token)>& read_page) {
  constexpr int kMaxPages = 1000;
  std::string token;
  for (int page = 0; page < kMaxPages; ++page) {
    token = read_page(token);
    if (token.empty()) return;
  }
  throw Error("{}: there are more than {} pages", what, kMaxPages);
}

}  // namespace stepdown
