#pragma once

#include <optional>
#include <stop_token>

#include "core/model/time.hpp"
#include "io/net/tls.hpp"

namespace stepdown::webhook {

struct ServedCertificate {
  net::KeyPair pair;  // known to be usable
  Time expires;
};

// Where the webhook's certificate comes from. For one thread.
class CertificateSource {
 public:
  virtual ~CertificateSource() = default;

  // To be called every interval(). Throws Error, and current() then still gives the last good certificate.
  virtual void refresh(const std::stop_token& stop) = 0;
  [[nodiscard]] virtual std::optional<ServedCertificate> current() const = 0;
  [[nodiscard]] virtual Duration interval() const = 0;
};

}  // namespace stepdown::webhook
