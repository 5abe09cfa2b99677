#include "io/kube/credentials.hpp"

#include "core/model/overloaded.hpp"
#include "io/codec/fields.hpp"
#include "io/log/log.hpp"
#include "io/os/file.hpp"

namespace stepdown::kube {
namespace {

constexpr Duration kRereadInterval = 1min;
constexpr Duration kLoginLimit = 5min;

std::string read_token(const TokenFile& file) {
  const std::string token{trimmed(read_file(file.path))};
  if (token.empty()) throw Error("the token file {} is empty", file.path.string());
  return token;
}

}  // namespace

Credentials::Credentials(Config config) : config_(std::move(config)) {
  connect(config_.tls.authorities, config_.tls.identity);
  if (!current_.http->url().tls) config_.login = NoToken{};  // as in kubectl, secrets travel only over TLS
  if (const auto* fixed = std::get_if<FixedToken>(&config_.login)) current_.token = fixed->token;
  if (const auto* file = std::get_if<TokenFile>(&config_.login)) current_.token = read_token(*file);
}

Credential Credentials::get(const net::Call& call, const Credential* rejected) {
  const auto start = Steady::now();
  std::unique_lock lock{mutex_, std::try_to_lock};
  while (!lock && !lock.try_lock_until(std::chrono::system_clock::now() + 50ms)) {
    if (call.stop.stop_requested() || since(start) >= call.limit) throw Error("still waiting for credentials");
  }
  if (wall_now() >= expires_ || (rejected != nullptr && *rejected == current_)) {
    match(
        config_.login, [&](const TokenFile& file) { reread(file); },
        [&](const ExecPlugin& plugin) { run(plugin, call); }, [](const auto&) {});
  }
  if (connection_failed_ || since(authorities_read_at_) >= kRereadInterval) reread_authorities();
  return current_;
}

void Credentials::connect(const std::string& authorities, const std::optional<net::KeyPair>& identity) {
  net::ClientOptions options{config_.tls, config_.proxy};
  options.tls.authorities = authorities;
  options.tls.identity = identity;
  try {
    current_.http = std::make_shared<const net::Client>(config_.server, std::move(options));
  } catch (const Error& error) {
    throw Error("cannot use the settings for the API server: {}", error.what());
  }
  authorities_ = authorities;
  current_.identity = identity;
}

void Credentials::reread_authorities() {
  connection_failed_ = false;
  authorities_read_at_ = Steady::now();
  if (config_.authorities_file.empty()) return;
  try {
    const std::string authorities = read_file(config_.authorities_file);
    if (authorities == authorities_) return;
    // No authorities would mean the system's roots.
    if (authorities.empty()) throw Error("{} is empty", config_.authorities_file.string());
    connect(authorities, current_.identity);
    log::info("trusting the new contents of {}", config_.authorities_file.string());
  } catch (const Error& error) {
    log::warn("keeping the last certificate authority: {}", error.what());
  }
}

void Credentials::reread(const TokenFile& file) {
  expires_ = wall_now() + kRereadInterval;
  try {
    current_.token = read_token(file);
  } catch (const Error& error) {
    log::warn("keeping the last token: {}", error.what());
  }
}

void Credentials::run(const ExecPlugin& plugin, const net::Call& call) {
  const bool first_run = current_.token.empty() && !current_.identity;
  std::string output;
  try {
    output = output_of(plugin.program, first_run ? std::max(call.limit, kLoginLimit) : call.limit, call.stop);
  } catch (const Error& error) {
    throw Error("exec plugin: {}{}{}", error.what(), plugin.install_hint.empty() ? "" : ". ",
                trimmed(plugin.install_hint));
  }
  try {
    JsonParser parser;
    const Json answer = parser.parse(output);
    const Json status = answer["status"];
    const net::KeyPair pair{status["clientCertificateData"].text(), status["clientKeyData"].text()};
    const std::string token = status["token"].text();
    if (answer["apiVersion"].text() != plugin.api_version) throw Error("its apiVersion is not {}", plugin.api_version);
    if (token.empty() && pair.certificate.empty()) throw Error("it has neither a token nor a certificate");
    if (!pair.certificate.empty() && pair != current_.identity) connect(authorities_, pair);
    current_.token = token;
    expires_ = decode_time(status["expirationTimestamp"]).value_or(Time::max());
  } catch (const Error& error) {
    throw Error("exec plugin {} printed no usable credential: {}", plugin.program.command, error.what());
  }
}

}  // namespace stepdown::kube
