#include "io/net/tls_context.hpp"

#include <cstdlib>
#include <vector>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "core/model/error.hpp"

namespace stepdown::net {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void require(bool succeeded, std::string_view api_error) {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  if (!succeeded) throw Error("{} ({})", api_error, reason != nullptr ? reason : "it is empty");
}

Owned<BIO> reader_of(const std::string& pem) {
  return {BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free_all};
}

// Without this OpenSSL would ask on the terminal.
int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

std::vector<Owned<X509>> read_certificates(const std::string& pem, std::string_view what) {
  const Owned<BIO> reader = reader_of(pem);
  std::vector<Owned<X509>> certificates;
  while (X509* next = PEM_read_bio_X509(reader.get(), nullptr, no_password, nullptr)) {
    certificates.emplace_back(next, X509_free);
  }
  const bool read_to_end = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  require(read_to_end && !certificates.empty(), fmt::format("{} is not valid PEM", what));
  return certificates;
}

void present(SSL_CTX* context, const KeyPair& pair) {
  const auto chain = read_certificates(pair.certificate, "the certificate");
  const Owned<EVP_PKEY> key{PEM_read_bio_PrivateKey(reader_of(pair.key).get(), nullptr, no_password, nullptr),
                            EVP_PKEY_free};
  require(key != nullptr, "the private key is not valid, unencrypted PEM");
  require(X509_check_private_key(chain.front().get(), key.get()) == 1,
          "the private key does not belong to the certificate");
  require(SSL_CTX_use_cert_and_key(context, chain.front().get(), key.get(), nullptr, 1) == 1,
          "the certificate cannot be used");
  for (std::size_t link = 1; link < chain.size(); ++link) {
    require(SSL_CTX_add1_chain_cert(context, chain[link].get()) == 1, "the certificate's chain cannot be used");
  }
}

// OpenSSL knows only where Debian keeps them. As in Go, SSL_CERT_FILE takes the place of these.
void trust_system_roots(SSL_CTX* context) {
  require(SSL_CTX_set_default_verify_paths(context) == 1, "cannot load the system's root certificates");
  if (std::getenv(X509_get_default_cert_file_env()) != nullptr) return;
  for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                             "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (SSL_CTX_load_verify_file(context, bundle) == 1) break;
  }
  ERR_clear_error();
}

TlsContext new_context(const SSL_METHOD* method) {
  TlsContext context{SSL_CTX_new(method), SSL_CTX_free};
  require(context != nullptr, "cannot set up TLS");
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION);
  return context;
}

}  // namespace

TlsContext server_context(const KeyPair& pair) {
  TlsContext context = new_context(TLS_server_method());
  // Callers keep their connections, so sessions would only hold memory.
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context.get(), 0);
  SSL_CTX_set_read_ahead(context.get(), 1);
  present(context.get(), pair);
  return context;
}

TlsContext client_context(const ClientTls& tls) {
  TlsContext context = new_context(TLS_client_method());
  if (tls.identity) present(context.get(), *tls.identity);
  if (tls.skip_verification) return context;
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  if (tls.authorities.empty()) {
    trust_system_roots(context.get());
    return context;
  }
  X509_STORE* store = SSL_CTX_get_cert_store(context.get());
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);  // as in Go, a trusted certificate need not be a root
  for (const auto& authority : read_certificates(tls.authorities, "the certificate authority")) {
    require(X509_STORE_add_cert(store, authority.get()) == 1, "the certificate authority cannot be used");
  }
  return context;
}

void expect_peer(SSL* connection, const std::string& name) {
  X509_VERIFY_PARAM* checks = SSL_get0_param(connection);
  if (X509_VERIFY_PARAM_set1_ip_asc(checks, name.c_str()) == 1) return;
  X509_VERIFY_PARAM_set_hostflags(checks, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS | X509_CHECK_FLAG_NEVER_CHECK_SUBJECT);
  require(X509_VERIFY_PARAM_set1_host(checks, name.data(), name.size()) == 1 &&
              SSL_ctrl(connection, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
                       const_cast<char*>(name.c_str())) == 1,
          "the TLS server name cannot be used");
}

}  // namespace stepdown::net
