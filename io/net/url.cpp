#include "io/net/url.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include "core/model/error.hpp"

namespace stepdown::net {
namespace {

constexpr auto kNowhere = std::string_view::npos;

std::uint16_t default_port(bool tls) { return tls ? 443 : 80; }

std::string bracketed(const std::string& host) { return host.find(':') == kNowhere ? host : "[" + host + "]"; }

std::optional<Address> split_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == kNowhere) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  } else if (host.find_first_of(":[] ") != kNowhere) {
    return std::nullopt;
  }
  Address address{std::string{host}};
  const auto [end, error] = std::from_chars(text.begin() + colon + 1, text.end(), address.port);
  return error == std::errc{} && end == text.end() ? std::optional{address} : std::nullopt;
}

std::string unescape(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool escaped = text.size() >= 3 && text[0] == '%' &&
                         std::from_chars(text.begin() + 1, text.begin() + 3, byte, 16).ptr == text.begin() + 3;
    plain += escaped ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escaped ? 3 : 1);
  }
  return plain;
}

}  // namespace

Address Address::parse(std::string_view text) {
  if (auto address = split_address(text)) return *address;
  throw Error("\"{}\" is not an address such as 127.0.0.1:8443 or :8443", text);
}

std::string Address::str() const { return fmt::format("{}:{}", bracketed(host), port); }

Url Url::parse(std::string_view text) {
  Url url{.tls = text.starts_with("https://")};
  const std::size_t scheme_end = text.find("://");
  const std::string_view scheme = text.substr(0, scheme_end == kNowhere ? 0 : scheme_end + 3);
  const std::string_view rest = text.substr(scheme.size());
  std::string_view authority = rest.substr(0, rest.find_first_of("/?"));
  url.target = rest.substr(authority.size());
  if (url.target.starts_with('?')) url.target.insert(0, "/");
  if (const std::size_t at = authority.rfind('@'); at != kNowhere) {
    url.user_info = unescape(authority.substr(0, at));
    authority.remove_prefix(at + 1);
  }
  const bool has_port = authority.find(':') != kNowhere && !authority.ends_with(']');
  const auto address =
      split_address(has_port ? std::string{authority} : fmt::format("{}:{}", authority, default_port(url.tls)));
  if ((!url.tls && scheme != "http://") || !address || address->host.empty()) {
    throw Error("\"{}{}{}\" is not an http:// or https:// URL", scheme, authority, url.target);
  }
  url.address = *address;
  return url;
}

std::string Url::authority() const {
  return address.port == default_port(tls) ? bracketed(address.host) : address.str();
}

std::string Url::str() const { return fmt::format("{}://{}{}", tls ? "https" : "http", authority(), target); }

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || std::string_view{"-._~"}.find(letter) != kNowhere) {
      escaped += letter;
    } else {
      escaped += fmt::format("%{:02X}", byte);
    }
  }
  return escaped;
}

std::string encode_query(const Query& query) {
  std::string text;
  for (const auto& [name, value] : query) {
    if (!value.empty()) text += fmt::format("{}{}={}", text.empty() ? "" : "&", escape(name), escape(value));
  }
  return text;
}

}  // namespace stepdown::net
