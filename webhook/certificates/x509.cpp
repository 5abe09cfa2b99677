#include "webhook/certificates/x509.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "core/model/error.hpp"

namespace stepdown::webhook {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

constexpr Duration kClockSkew = 1h;

void require(bool succeeded) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  throw Error("cannot make a certificate: {}", reason != nullptr ? reason : "OpenSSL gives no reason");
}

template <class T>
Owned<T> from_pem(const std::string& pem, T* (*read)(BIO*, T**, pem_password_cb*, void*), void (*release)(T*)) {
  const Owned<BIO> text{BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free_all};
  Owned<T> value{read(text.get(), nullptr, [](char*, int, int, void*) { return -1; }, nullptr), release};
  ERR_clear_error();
  return value;
}

Owned<X509> x509_of(const net::KeyPair& pem) { return from_pem(pem.certificate, PEM_read_bio_X509, X509_free); }
Owned<EVP_PKEY> key_of(const net::KeyPair& pem) { return from_pem(pem.key, PEM_read_bio_PrivateKey, EVP_PKEY_free); }

std::string to_pem(const std::function<int(BIO*)>& write) {
  const Owned<BIO> text{BIO_new(BIO_s_mem()), BIO_free_all};
  require(text && write(text.get()) == 1);
  BUF_MEM* bytes = nullptr;
  BIO_ctrl(text.get(), BIO_C_GET_BUF_MEM_PTR, 0, static_cast<void*>(&bytes));
  return {bytes->data, bytes->length};
}

std::string address_text(const ASN1_OCTET_STRING* address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  if (address->length == 4 || address->length == 16) {
    inet_ntop(address->length == 4 ? AF_INET : AF_INET6, address->data, text.data(), text.size());
  }
  return text.data();
}

// Null if the name is no IP address.
Owned<ASN1_OCTET_STRING> address_in(const std::string& name) {
  return {a2i_IPADDRESS(name.c_str()), ASN1_OCTET_STRING_free};
}

HostNames names_in(const X509* x509) {
  const Owned<GENERAL_NAMES> all{
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(x509, NID_subject_alt_name, nullptr, nullptr)), GENERAL_NAMES_free};
  HostNames names;
  for (int i = 0; i < sk_GENERAL_NAME_num(all.get()); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(all.get(), i);
    if (name->type == GEN_IPADD) names.insert(address_text(name->d.iPAddress));
    if (name->type == GEN_DNS) names.emplace(name->d.dNSName->data, name->d.dNSName->data + name->d.dNSName->length);
  }
  return names;
}

using Extensions = std::vector<std::pair<int, std::string>>;

// Self-signed if there is no authority.
Certificate make(const std::string& common_name, const Certificate* authority, const Extensions& extensions, Time now,
                 Duration lifetime) {
  const Owned<EVP_PKEY> key{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
  const Owned<X509> made{X509_new(), X509_free};
  const Owned<BIGNUM> serial{BN_new(), BN_free};
  const Owned<X509> parent = x509_of(authority != nullptr ? authority->pem : net::KeyPair{});
  const Owned<EVP_PKEY> parent_key = key_of(authority != nullptr ? authority->pem : net::KeyPair{});
  require(key && made && serial && (authority == nullptr || (parent && parent_key)));
  X509* x509 = made.get();
  X509* issuer = parent ? parent.get() : x509;

  require(X509_set_version(x509, X509_VERSION_3) == 1 && X509_set_pubkey(x509, key.get()) == 1);
  require(BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
          BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(x509)) != nullptr);
  require(ASN1_TIME_set(X509_getm_notBefore(x509), unix_seconds(now - kClockSkew)) != nullptr &&
          ASN1_TIME_set(X509_getm_notAfter(x509), unix_seconds(now + lifetime)) != nullptr);
  require(X509_NAME_add_entry_by_txt(X509_get_subject_name(x509), "CN", MBSTRING_ASC,
                                     reinterpret_cast<const unsigned char*>(common_name.c_str()), -1, -1, 0) == 1);
  require(X509_set_issuer_name(x509, X509_get_subject_name(issuer)) == 1);
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, x509, nullptr, nullptr, 0);
  for (const auto& [id, value] : extensions) {
    const Owned<X509_EXTENSION> extension{X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()),
                                          X509_EXTENSION_free};
    require(extension && X509_add_ext(x509, extension.get(), -1) == 1);
  }
  require(X509_sign(x509, parent_key ? parent_key.get() : key.get(), EVP_sha256()) > 0);

  return read_certificate({to_pem([&](BIO* out) { return PEM_write_bio_X509(out, x509); }), to_pem([&](BIO* out) {
                             return PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
                           })})
      .value();
}

}  // namespace

Certificate make_authority(Time now, Duration lifetime) {
  return make("stepdown CA " + format_time(now), nullptr,
              {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
               {NID_key_usage, "critical,keyCertSign"},
               {NID_subject_key_identifier, "hash"}},
              now, lifetime);
}

Certificate issue(const Certificate& authority, const HostNames& names, Time now, Duration lifetime) {
  std::vector<std::string> typed;
  for (const std::string& name : names) typed.push_back((address_in(name) ? "IP:" : "DNS:") + name);
  return make("stepdown webhook", &authority,
              {{NID_basic_constraints, "critical,CA:FALSE"},
               {NID_key_usage, "critical,digitalSignature"},
               {NID_ext_key_usage, "serverAuth"},
               {NID_authority_key_identifier, "keyid"},
               {NID_subject_alt_name, fmt::format("{}", fmt::join(typed, ","))}},
              now, lifetime);
}

std::optional<Certificate> read_certificate(net::KeyPair pem) {
  const Owned<X509> x509 = x509_of(pem);
  const Owned<EVP_PKEY> key = key_of(pem);
  std::tm expires{};
  const bool sound = x509 && ASN1_TIME_to_tm(X509_get0_notAfter(x509.get()), &expires) == 1 &&
                     (pem.key.empty() || (key && X509_check_private_key(x509.get(), key.get()) == 1));
  ERR_clear_error();
  if (!sound) return std::nullopt;
  return Certificate{std::move(pem), Time{std::chrono::seconds{timegm(&expires)}}, names_in(x509.get())};
}

bool signed_by(const Certificate& certificate, const Certificate& authority) {
  const bool verified =
      X509_verify(x509_of(certificate.pem).get(), X509_get0_pubkey(x509_of(authority.pem).get())) == 1;
  ERR_clear_error();
  return verified;
}

std::string canonical_host(const std::string& name) {
  if (const auto address = address_in(name)) return address_text(address.get());
  const auto allowed = [](unsigned char c) {
    return std::islower(c) != 0 || std::isdigit(c) != 0 || c == '-' || c == '.';
  };
  if (name.empty() || name.size() > 253 || !std::ranges::all_of(name, allowed) ||
      ("." + name + ".").find("..") != std::string::npos) {
    throw Error("\"{:.60}\" is neither a DNS name in lower case nor an IP address", name);
  }
  return name;
}

}  // namespace stepdown::webhook
