#include "controller/providers/aws/credentials.hpp"

#include <filesystem>

#include <absl/strings/ascii.h>
#include <arpa/inet.h>

#include "controller/providers/aws/query.hpp"
#include "controller/providers/cloud/json_reply.hpp"
#include "io/os/file.hpp"

namespace stepdown::aws {
namespace {

using Found = std::optional<Expiring<Credentials>>;

// Keys that do not expire are looked up again now and then, in case the file has been replaced.
constexpr Duration kKeyLifetime = 10min;

std::string environment_or(const char* name, std::string otherwise) {
  std::string value = environment(name);
  return value.empty() ? std::move(otherwise) : value;
}

// The instance metadata service, version 2.
class InstanceMetadata {
 public:
  explicit InstanceMetadata(const std::stop_token& stop)
      : stop_(stop),
        server_(environment_or("AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://169.254.169.254"), link_local_options()) {
    if (absl::AsciiStrToLower(environment("AWS_EC2_METADATA_DISABLED")) == "true") {
      throw Error("none is set up, and AWS_EC2_METADATA_DISABLED is true");
    }
    token_ = call({"PUT", "/latest/api/token", {{"X-aws-ec2-metadata-token-ttl-seconds", "60"}}});
  }

  std::string get(const std::string& path) { return call({"GET", path, {{"X-aws-ec2-metadata-token", token_}}}); }

 private:
  std::string call(const net::Request& request) {
    return std::string{trimmed(server_.call("instance metadata " + request.target, CallKind::Read, request, stop_))};
  }

  std::stop_token stop_;
  Endpoint server_;
  std::string token_;
};

Expiring<Credentials> temporary(Credentials credentials, std::string_view expiration) {
  const auto expires = parse_time(expiration);
  if (credentials.key_id.empty() || credentials.secret.empty() || !expires) throw Error("the reply has no credentials");
  return {std::move(credentials), *expires - wall_now()};
}

Expiring<Credentials> temporary(const JsonReply& reply) {
  return temporary({reply["AccessKeyId"].text(), reply["SecretAccessKey"].text(), reply["Token"].text()},
                   reply["Expiration"].string());
}

Found from_environment() {
  const auto variable = [](const char* name) { return std::string{trimmed(environment(name))}; };
  const Credentials keys{variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
                         variable("AWS_SESSION_TOKEN")};
  if (keys.key_id.empty()) return std::nullopt;
  if (keys.secret.empty()) throw Error("AWS_ACCESS_KEY_ID is set, and AWS_SECRET_ACCESS_KEY is not");
  return {{keys, kKeyLifetime}};
}

Found from_web_identity(const Endpoints& endpoints, const std::string& region, const std::stop_token& stop) {
  const std::string token_file = environment("AWS_WEB_IDENTITY_TOKEN_FILE");
  if (token_file.empty()) return std::nullopt;
  const std::string role = environment("AWS_ROLE_ARN");
  if (role.empty()) throw Error("AWS_WEB_IDENTITY_TOKEN_FILE is set, and AWS_ROLE_ARN is not");
  Endpoint sts{endpoints.of(kSts, region).url,
               {.client = endpoints.client_options(), .read_api_error = read_api_error}};
  const net::Query parameters{{"RoleArn", role},
                              {"RoleSessionName", environment_or("AWS_ROLE_SESSION_NAME", "stepdown")},
                              {"WebIdentityToken", std::string{trimmed(read_file(token_file))}}};
  const QueryReply reply = perform(sts, "2011-06-15", {"AssumeRoleWithWebIdentity", parameters}, stop);
  const Xml keys = reply.result().child("Credentials");
  return temporary({text_at(keys, "AccessKeyId"), text_at(keys, "SecretAccessKey"), text_at(keys, "SessionToken")},
                   text_at(keys, "Expiration"));
}

Found from_shared_file() {
  const std::string path = environment_or("AWS_SHARED_CREDENTIALS_FILE", environment("HOME") + "/.aws/credentials");
  const std::string profile = environment("AWS_PROFILE");
  std::error_code unreadable;
  if (profile.empty() && !std::filesystem::exists(path, unreadable)) return std::nullopt;
  IniSection section = read_ini(path)[profile.empty() ? "default" : absl::AsciiStrToLower(profile)];
  if (profile.empty() && section.empty()) return std::nullopt;
  const Credentials keys{section["aws_access_key_id"], section["aws_secret_access_key"], section["aws_session_token"]};
  if (keys.key_id.empty() || keys.secret.empty()) {
    throw Error("{} has no aws_access_key_id and aws_secret_access_key under [{}]", path,
                profile.empty() ? "default" : profile);
  }
  return {{keys, kKeyLifetime}};
}

Found from_container(const std::stop_token& stop) {
  const std::string path = environment("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  const std::string text =
      environment_or("AWS_CONTAINER_CREDENTIALS_FULL_URI", path.empty() ? "" : "http://169.254.170.2" + path);
  if (text.empty()) return std::nullopt;
  net::Url url = net::Url::parse(text);
  if (!may_serve_credentials(url)) {
    throw Error("AWS_CONTAINER_CREDENTIALS_FULL_URI: {} is neither local nor served over TLS", url.address.host);
  }
  net::Request request{.target = std::exchange(url.target, "")};
  const std::string token_file = environment("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
  const std::string token =
      token_file.empty() ? environment("AWS_CONTAINER_AUTHORIZATION_TOKEN") : read_file(token_file);
  if (!token.empty()) request.headers.emplace_back("Authorization", trimmed(token));
  Endpoint agent{url.str(), link_local_options()};
  return temporary(JsonReply{agent.call("container credentials", CallKind::Read, request, stop)});
}

Expiring<Credentials> from_instance(const std::stop_token& stop) {
  const std::string roles = "/latest/meta-data/iam/security-credentials/";
  InstanceMetadata metadata{stop};
  return temporary(JsonReply{metadata.get(roles + net::escape(metadata.get(roles)))});
}

}  // namespace

std::string find_region(const std::stop_token& stop) {
  if (std::string region = environment_or("AWS_REGION", environment("AWS_DEFAULT_REGION")); !region.empty())
    return region;
  try {
    return JsonReply{InstanceMetadata{stop}.get("/latest/dynamic/instance-identity/document")}["region"].text();
  } catch (const Error& error) {
    throw Error("no region (set AWS_REGION): {}", error.what());
  }
}

Expiring<Credentials> find_credentials(const Endpoints& endpoints, const std::string& region,
                                       const std::stop_token& stop) {
  if (Found found = from_environment()) return *found;
  if (Found found = from_web_identity(endpoints, region, stop)) return *found;
  if (Found found = from_shared_file()) return *found;
  if (Found found = from_container(stop)) return *found;
  return from_instance(stop);
}

bool may_serve_credentials(const net::Url& url) {
  const std::string& host = url.address.host;
  in_addr address{};
  const bool loopback = inet_pton(AF_INET, host.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == 127;
  return url.tls || loopback || host == "localhost" || host == "::1" || host == "169.254.170.2" ||
         host == "169.254.170.23" || host == "fd00:ec2::23";
}

}  // namespace stepdown::aws
