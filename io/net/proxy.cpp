#include "io/net/proxy.hpp"

#include <algorithm>
#include <charconv>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <arpa/inet.h>

#include "core/model/error.hpp"
#include "io/os/file.hpp"

namespace stepdown::net {
namespace {

// "0101…", or nothing if it is no IP address.
std::string bits_of(const std::string& ip) {
  std::array<unsigned char, sizeof(in6_addr)> bytes{};
  const bool v6 = ip.find(':') != std::string::npos;
  if (inet_pton(v6 ? AF_INET6 : AF_INET, ip.c_str(), bytes.data()) != 1) return {};
  return fmt::format("{:08b}", fmt::join(bytes.begin(), bytes.begin() + (v6 ? 16 : 4), ""));
}

bool in_range(const std::string& host, const std::string& range) {
  const std::size_t slash = range.find('/');
  const std::string ours = bits_of(host);
  const std::string theirs = bits_of(range.substr(0, slash));
  std::size_t length = theirs.size();
  if (slash != std::string::npos) std::from_chars(&range[slash + 1], &range[range.size()], length);
  return !ours.empty() && ours.size() == theirs.size() && ours.compare(0, length, theirs, 0, length) == 0;
}

bool matches(const Address& address, std::string entry) {
  if (entry == "*" || entry == address.str() || in_range(address.host, entry)) return true;
  if (const std::string port = fmt::format(":{}", address.port); entry.ends_with(port)) {
    entry.resize(entry.size() - port.size());
  }
  if (entry.starts_with("*.")) entry.erase(0, 1);
  if (entry.empty() || !bits_of(address.host).empty()) return false;
  return address.host == entry || address.host.ends_with(entry.starts_with('.') ? entry : "." + entry);
}

std::string either_case(const char* name) {
  const std::string value = environment(name);
  return value.empty() ? environment(absl::AsciiStrToLower(name).c_str()) : value;
}

}  // namespace

bool bypasses_proxy(const Address& address, std::string_view no_proxy) {
  const Address target{absl::AsciiStrToLower(address.host), address.port};
  if (target.host == "localhost" || in_range(target.host, "127.0.0.0/8") || in_range(target.host, "::1")) return true;
  const std::vector<std::string> entries = absl::StrSplit(absl::AsciiStrToLower(std::string{no_proxy}), ',');
  return std::ranges::any_of(entries,
                             [&](const std::string& entry) { return matches(target, std::string{trimmed(entry)}); });
}

std::optional<Url> choose_proxy(const Url& server, const std::optional<std::string>& configured) {
  if (!configured && bypasses_proxy(server.address, either_case("NO_PROXY"))) return std::nullopt;
  const std::string text = configured ? *configured : either_case(server.tls ? "HTTPS_PROXY" : "HTTP_PROXY");
  if (text.empty()) return std::nullopt;
  const std::size_t scheme_end = text.find("://");
  if (scheme_end == std::string::npos) return Url::parse_base("http://" + text);
  if (!text.starts_with("http://")) {
    throw Error("a {}:// proxy is not supported, only http://", text.substr(0, scheme_end));
  }
  return Url::parse_base(text);
}

}  // namespace stepdown::net
