#include "webhook/certificates/files.hpp"

#include "core/model/error.hpp"
#include "io/net/tls_context.hpp"
#include "io/os/file.hpp"
#include "webhook/certificates/x509.hpp"

namespace stepdown::webhook {

CertificateFiles::CertificateFiles(std::string certificate_file, std::string key_file)
    : certificate_file_(std::move(certificate_file)), key_file_(std::move(key_file)) {
  refresh({});
}

void CertificateFiles::refresh(const std::stop_token& /*stop*/) {
  const net::KeyPair pair{read_file(certificate_file_), read_file(key_file_)};
  if (current_ && current_->pair == pair) return;
  try {
    std::ignore = net::server_context(pair);
    current_ = {pair, read_certificate(pair).value().expires};
  } catch (const Error& error) {
    throw Error("cannot use {} with {}: {}", certificate_file_, key_file_, error.what());
  }
}

}  // namespace stepdown::webhook
