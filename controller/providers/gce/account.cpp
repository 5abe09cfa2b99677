#include "controller/providers/gce/account.hpp"

#include "controller/providers/cloud/json_reply.hpp"
#include "controller/providers/gce/resources.hpp"
#include "io/os/file.hpp"

namespace stepdown::gce {
namespace {

constexpr std::string_view kTokenPath = "instance/service-accounts/default/token";

std::string metadata_url() {
  const std::string host = environment("GCE_METADATA_HOST");
  return fmt::format("http://{}/computeMetadata/v1", host.empty() ? "169.254.169.254" : host);
}

std::optional<ServiceAccount> key_from_environment() {
  const std::string path = environment("GOOGLE_APPLICATION_CREDENTIALS");
  if (path.empty()) return std::nullopt;
  try {
    return ServiceAccount::parse(read_file(path));
  } catch (const Error& error) {
    throw Error("GOOGLE_APPLICATION_CREDENTIALS={}: {}", path, error.what());
  }
}

JsonReply exchange(const std::string& url, net::Headers headers, std::string body, const std::stop_token& stop) {
  Endpoint issuer{url, {.read_api_error = read_api_error}};
  return JsonReply{issuer.call("get a token", CallKind::Read, {"POST", "", std::move(headers), std::move(body)}, stop)};
}

Expiring<std::string> checked_token(Json token, Duration lifetime) {
  if (token.string().empty()) throw Error("the reply has no token");
  return {token.text(), lifetime};
}

Expiring<std::string> oauth_token(const JsonReply& reply) {
  return checked_token(reply["access_token"], reply["expires_in"].int32() * 1s);
}

}  // namespace

Account::Account(const std::string& cloud_config)
    : config_(cloud_config.empty() ? IniSection{} : read_ini(cloud_config)["global"]),
      key_(key_from_environment()),
      metadata_(metadata_url(), link_local_options()),
      token_([this](const std::stop_token& stop) { return fetch_token(stop); }) {}

std::string Account::configured(const std::string& key) const {
  const auto found = config_.find(key);
  return found != config_.end() ? found->second : "";
}

std::string Account::metadata(std::string_view path, const std::stop_token& stop) {
  return metadata_.call(fmt::format("read {} from the metadata server", path), CallKind::Read,
                        {"GET", fmt::format("/{}", path), {{"Metadata-Flavor", "Google"}}}, stop);
}

std::string Account::project(const std::stop_token& stop) {
  if (std::string stated = configured("project-id"); !stated.empty()) return stated;
  return key_ && !key_->project.empty() ? key_->project : metadata("project/project-id", stop);
}

std::string Account::zone(const std::stop_token& stop) {
  const std::string stated = configured("local-zone");
  return stated.empty() ? last_segment(metadata("instance/zone", stop)) : stated;
}

Endpoint Account::api(const char* variable, std::string_view usual_url, std::function<bool()> may_write) {
  const std::string url = environment(variable);
  const auto authorize = [this](net::Request& request, std::string_view /*path*/, const std::stop_token& stop) {
    request.headers.emplace_back("Authorization", "Bearer " + token_.get(stop));
    if (!request.body.empty()) request.headers.emplace_back("Content-Type", "application/json");
  };
  return {url.empty() ? usual_url : url,
          {.authorize = authorize,
           .forget_credentials = [this] { token_.forget(); },
           .read_api_error = read_api_error,
           .may_write = std::move(may_write)}};
}

Expiring<std::string> Account::fetch_token(const std::stop_token& stop) {
  // "nil" is how a gce.conf asks for the default credentials.
  if (const std::string url = configured("token-url"); !url.empty() && url != "nil") {
    const std::string ours = oauth_token(JsonReply{metadata(kTokenPath, stop)}).secret;
    const JsonReply reply = exchange(url, {{"Authorization", "Bearer " + ours}, {"Content-Type", "application/json"}},
                                     configured("token-body"), stop);
    return checked_token(reply["accessToken"], parse_time(reply["expireTime"].string()).value_or(Time{}) - wall_now());
  }
  if (!key_) return oauth_token(JsonReply{metadata(kTokenPath, stop)});
  const ServiceAccount key = key_from_environment().value();  // it may have been rotated
  const net::Query form{{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
                        {"assertion", key.assertion(wall_now())}};
  return oauth_token(
      exchange(key.token_url, {{"Content-Type", "application/x-www-form-urlencoded"}}, net::encode_query(form), stop));
}

}  // namespace stepdown::gce
