#pragma once

// Who we are to Google, and where we run.

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "controller/providers/cloud/endpoint.hpp"
#include "controller/providers/cloud/ini.hpp"
#include "controller/providers/cloud/renewing.hpp"
#include "controller/providers/gce/service_account.hpp"

namespace stepdown::gce {

// Safe to use from any thread.
class Account {
 public:
  // Reads --cloud-config, if there is one, and $GOOGLE_APPLICATION_CREDENTIALS. Calls nothing. Throws Error.
  explicit Account(const std::string& cloud_config);

  // From --cloud-config's [global]; "" if absent.
  [[nodiscard]] std::string configured(const std::string& key) const;
  // A value under the metadata server's computeMetadata/v1/.
  [[nodiscard]] std::string metadata(std::string_view path, const std::stop_token& stop);

  [[nodiscard]] std::string project(const std::stop_token& stop);
  [[nodiscard]] std::string zone(const std::stop_token& stop);

  // An API at `usual_url`, or at the URL in the variable. It must not outlive this account.
  [[nodiscard]] Endpoint api(const char* variable, std::string_view usual_url, std::function<bool()> may_write);

 private:
  Expiring<std::string> fetch_token(const std::stop_token& stop);

  IniSection config_;
  std::optional<ServiceAccount> key_;
  Endpoint metadata_;
  Renewing<std::string> token_;
};

}  // namespace stepdown::gce
