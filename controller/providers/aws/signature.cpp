#include "controller/providers/aws/signature.hpp"

#include <array>
#include <map>
#include <span>

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "io/net/url.hpp"

namespace stepdown::aws {
namespace {

using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

std::string hex(const Digest& digest) { return fmt::format("{:02x}", fmt::join(digest, "")); }

std::string sha256(std::string_view text) {
  Digest digest{};
  SHA256(bytes_of(text), text.size(), digest.data());
  return hex(digest);
}

Digest hmac(std::span<const unsigned char> key, std::string_view text) {
  Digest digest{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes_of(text), text.size(), digest.data(), nullptr);
  return digest;
}

// Every service but S3 escapes the escaped path once more.
std::string canonical_path(std::string_view path) {
  std::string text;
  for (const char letter : path) text += letter == '/' ? "/" : net::escape({&letter, 1});
  return text;
}

}  // namespace

void sign(net::Request& request, std::string_view path, const Credentials& credentials, const Scope& scope, Time now) {
  std::string timestamp = format_time(now);
  std::erase_if(timestamp, [](char letter) { return letter == '-' || letter == ':'; });
  request.headers.emplace_back("X-Amz-Date", timestamp);
  if (!credentials.session_token.empty())
    request.headers.emplace_back("X-Amz-Security-Token", credentials.session_token);

  std::map<std::string, std::string> sorted;
  for (const auto& [name, value] : request.headers) sorted[absl::AsciiStrToLower(name)] = value;
  std::string headers;
  std::string names;
  for (const auto& [name, value] : sorted) {
    headers += fmt::format("{}:{}\n", name, value);
    names += (names.empty() ? "" : ";") + name;
  }
  const std::string canonical =
      fmt::format("{}\n{}\n\n{}\n{}\n{}", request.method, canonical_path(path), headers, names, sha256(request.body));

  const std::string day = timestamp.substr(0, 8);
  const std::string seed = "AWS4" + credentials.secret;
  const Digest key =
      hmac(hmac(hmac(hmac({bytes_of(seed), seed.size()}, day), scope.region), scope.service), "aws4_request");
  const std::string within = fmt::format("{}/{}/{}/aws4_request", day, scope.region, scope.service);
  const Digest signature = hmac(key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", timestamp, within, sha256(canonical)));
  request.headers.emplace_back("Authorization",
                               fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                                           credentials.key_id, within, names, hex(signature)));
}

}  // namespace stepdown::aws
