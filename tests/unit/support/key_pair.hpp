#pragma once

#include "io/net/tls.hpp"
#include "io/os/file.hpp"
#include "io/os/process.hpp"
#include "tests/unit/support/scratch.hpp"

namespace stepdown {

[[nodiscard]] inline net::KeyPair self_signed(const std::string& names = "IP:127.0.0.1") {
  const Scratch scratch;
  const std::string script =
      "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
      "-addext \"subjectAltName=$0\" -keyout \"$1\" 2>/dev/null";
  const std::string certificate = output_of({"sh", {"-c", script, names, scratch.path("key")}}, 1min, {});
  return {certificate, read_file(scratch.path("key"))};
}

}  // namespace stepdown
