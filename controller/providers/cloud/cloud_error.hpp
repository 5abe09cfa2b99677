#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "core/model/error.hpp"

namespace stepdown {

// Why a call to a cloud failed. After all but the last, nothing has changed there.
enum class ErrorClass : std::uint8_t {
  Refused,      // asking again would not help
  Throttled,    // ask again, more slowly
  Expired,      // ask again with new credentials
  Unavailable,  // ask again
  Unclear,      // a write whose reply was lost, or was a server's error
};

class CloudError : public Error {
 public:
  CloudError(ErrorClass why, std::string short_code, std::string_view message, int http_status = 0)
      : Error("{}", message), error_class(why), code(std::move(short_code)), status(http_status) {}

  ErrorClass error_class;
  std::string code;  // the cloud's own, where it gave one
  int status;        // 0: there was no reply
};

}  // namespace stepdown
