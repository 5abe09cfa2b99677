#include <doctest/doctest.h>

#include "core/model/error.hpp"
#include "tests/unit/support/scratch.hpp"
#include "webhook/certificates/files.hpp"
#include "webhook/certificates/secret.hpp"
#include "webhook/certificates/x509.hpp"

namespace stepdown::webhook {
namespace {

const Time kStart = parse_time("2030-01-01T00:00:00Z").value();

Keyring a_keyring() {
  Keyring ring{.authority = make_authority(kStart, 24h),
               .next = make_authority(kStart, 48h),
               .previous = make_authority(kStart, 1h)};
  ring.serving = issue(*ring.authority, {"hook.ci.svc", "127.0.0.1", "::1"}, kStart, 2h);
  ring.previous->pem.key.clear();
  return ring;
}

}  // namespace

TEST_CASE("a certificate has the names and the life that it was given") {
  const Keyring ring = a_keyring();
  CHECK(ring.serving->names == HostNames{"hook.ci.svc", "127.0.0.1", "::1"});
  CHECK(ring.serving->expires == kStart + 2h);
  CHECK(signed_by(*ring.serving, *ring.authority));
  CHECK_FALSE(signed_by(*ring.serving, *ring.next));
}

TEST_CASE("a host is one name, spelt as a certificate will spell it") {
  CHECK(canonical_host("0:0::1") == "::1");
  CHECK(canonical_host("hook.ci.svc") == "hook.ci.svc");
  for (const char* bad : {"", "a,IP:10.0.0.1", "Hook", "a..b", "a b"})
    CHECK_THROWS_AS(std::ignore = canonical_host(bad), Error);
}

TEST_CASE("the Secret has the documented keys, and reads back the same") {
  const Keyring ring = a_keyring();
  const SecretData data = encode_keyring(ring);
  CHECK(data == SecretData{{"stepdown-format", "1"},
                           {"ca.crt", ring.authority->pem.certificate},
                           {"ca.key", ring.authority->pem.key},
                           {"tls.crt", ring.serving->pem.certificate},
                           {"tls.key", ring.serving->pem.key},
                           {"next-ca.crt", ring.next->pem.certificate},
                           {"next-ca.key", ring.next->pem.key},
                           {"previous-ca.crt", ring.previous->pem.certificate}});
  CHECK(decode_keyring(data) == ring);
}

TEST_CASE("a damaged entry is absent, and so is a certificate without its authority") {
  SecretData data = encode_keyring(a_keyring());
  SUBCASE("no key") { data.erase("ca.key"); }
  SUBCASE("another's key") { data["ca.key"] = data["next-ca.key"]; }
  SUBCASE("cut short") { data["ca.crt"].resize(100); }
  const Keyring ring = decode_keyring(data);
  CHECK((!ring.authority && !ring.serving && ring.next && ring.previous));
}

TEST_CASE("only an empty Secret, or one of our format, may be written") {
  CHECK(decode_keyring({{"tls.crt", ""}, {"tls.key", ""}}) == Keyring{});
  CHECK_THROWS_AS(std::ignore = decode_keyring({{"password", "x"}}), Error);
  CHECK_THROWS_AS(std::ignore = decode_keyring({{"stepdown-format", "2"}}), Error);
}

TEST_CASE("files are taken only once both have been replaced") {
  const Keyring ring = a_keyring();
  const Scratch folder;
  CertificateFiles files{folder.write("crt", ring.serving->pem.certificate),
                         folder.write("key", ring.serving->pem.key)};
  folder.write("crt", ring.next->pem.certificate);
  CHECK_THROWS_AS(files.refresh({}), Error);
  CHECK(files.current()->pair == ring.serving->pem);
  folder.write("key", ring.next->pem.key);
  files.refresh({});
  CHECK(files.current()->expires == kStart + 48h);
}

}  // namespace stepdown::webhook
