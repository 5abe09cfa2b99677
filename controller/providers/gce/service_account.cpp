#include "controller/providers/gce/service_account.hpp"

#include <algorithm>
#include <memory>

#include <openssl/err.h>
#include <openssl/pem.h>

#include "controller/providers/cloud/json_reply.hpp"
#include "controller/providers/gce/bodies.hpp"
#include "io/net/base64.hpp"

namespace stepdown::gce {
namespace {

std::string base64_url(std::string_view bytes) {
  std::string text = net::encode_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::string sign_rs256(const std::string& pem, std::string_view text) {
  const std::unique_ptr<BIO, decltype(&BIO_free_all)> reader{BIO_new_mem_buf(pem.c_str(), -1), BIO_free_all};
  const auto no_password = [](char*, int, int, void*) { return -1; };
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key{
      PEM_read_bio_PrivateKey(reader.get(), nullptr, no_password, nullptr), EVP_PKEY_free};
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> signer{EVP_MD_CTX_new(), EVP_MD_CTX_free};

  std::size_t size = key ? EVP_PKEY_get_size(key.get()) : 0;
  std::string signature(size, '\0');
  const bool made = key && EVP_PKEY_is_a(key.get(), "RSA") == 1 &&
                    EVP_DigestSignInit(signer.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
                    EVP_DigestSign(signer.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                                   reinterpret_cast<const unsigned char*>(text.data()), text.size()) == 1;
  ERR_clear_error();
  if (!made) throw Error("private_key is not an RSA key in PEM");
  return signature;
}

}  // namespace

ServiceAccount ServiceAccount::parse(std::string_view text) {
  const JsonReply file{text};
  if (const std::string type = file["type"].text(); type != "service_account") {
    throw Error("its type is \"{:.40}\", and only \"service_account\" is supported", type);
  }
  ServiceAccount account{file["project_id"].text(), file["client_email"].text(), file["private_key_id"].text(),
                         file["private_key"].text(), file["token_uri"].text()};
  if (account.email.empty()) throw Error("it has no client_email");
  if (account.token_url.empty()) account.token_url = "https://oauth2.googleapis.com/token";
  sign_rs256(account.private_key, "");
  return account;
}

std::string ServiceAccount::assertion(Time now) const {
  // Dated a little early, in case our clock is ahead of Google's.
  const std::string text = base64_url(jwt_header(key_id)) + "." + base64_url(jwt_claims(email, token_url, now - 10s));
  return text + "." + base64_url(sign_rs256(private_key, text));
}

}  // namespace stepdown::gce
