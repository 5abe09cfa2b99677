#pragma once

#include <string>

#include "webhook/certificates/source.hpp"

namespace stepdown::webhook {

// A pair of files that someone else renews. They are read again and again, which works however they are replaced.
class CertificateFiles final : public CertificateSource {
 public:
  // Throws an Error that names the files, unless they hold a usable pair.
  CertificateFiles(std::string certificate_file, std::string key_file);

  void refresh(const std::stop_token& stop) override;
  [[nodiscard]] std::optional<ServedCertificate> current() const override { return current_; }
  [[nodiscard]] Duration interval() const override { return 1s; }

 private:
  std::string certificate_file_;
  std::string key_file_;
  std::optional<ServedCertificate> current_;
};

}  // namespace stepdown::webhook
