#include "webhook/certificates/secret.hpp"

#include <algorithm>
#include <array>

#include "core/model/error.hpp"
#include "io/os/file.hpp"
#include "webhook/certificates/x509.hpp"

namespace stepdown::webhook {
namespace {

constexpr const char* kFormatKey = "stepdown-format";
constexpr const char* kFormat = "1";

struct Entry {
  std::optional<Certificate> Keyring::* field;
  const char* certificate;
  const char* key;  // null if it is not kept
};

constexpr std::array kEntries{
    Entry{&Keyring::authority, "ca.crt", "ca.key"},
    Entry{&Keyring::serving, "tls.crt", "tls.key"},
    Entry{&Keyring::next, "next-ca.crt", "next-ca.key"},
    Entry{&Keyring::previous, "previous-ca.crt", nullptr},
};

}  // namespace

SecretData encode_keyring(const Keyring& ring) {
  SecretData data{{kFormatKey, kFormat}};
  for (const Entry& entry : kEntries) {
    const net::KeyPair pem = (ring.*entry.field).value_or(Certificate{}).pem;
    data[entry.certificate] = pem.certificate;
    if (entry.key != nullptr) data[entry.key] = pem.key;
  }
  return data;
}

Keyring decode_keyring(SecretData data) {
  if (std::ranges::all_of(data, [](const auto& item) { return item.second.empty(); })) return {};
  const std::string_view format = trimmed(data[kFormatKey]);
  if (format.empty())
    throw Error("it holds data that stepdown did not write; to serve a certificate of your own, use --tls-cert-file");
  if (format != kFormat)
    throw Error("its {} is \"{:.20}\", and this release knows only {}", kFormatKey, format, kFormat);

  Keyring ring;
  for (const Entry& entry : kEntries) {
    const net::KeyPair pem{data[entry.certificate], entry.key != nullptr ? data[entry.key] : ""};
    if (entry.key == nullptr || !pem.key.empty()) ring.*entry.field = read_certificate(pem);
  }
  if (ring.serving && !(ring.authority && signed_by(*ring.serving, *ring.authority))) ring.serving.reset();
  return ring;
}

}  // namespace stepdown::webhook
