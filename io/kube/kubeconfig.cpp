#include "io/kube/kubeconfig.hpp"

#include <deque>
#include <map>

#include <nlohmann/json.hpp>

#include "core/model/error.hpp"
#include "io/codec/json.hpp"
#include "io/codec/yaml.hpp"
#include "io/net/base64.hpp"
#include "io/net/url.hpp"
#include "io/os/file.hpp"

namespace stepdown::kube {
namespace {

namespace fs = std::filesystem;

// A cluster, user or context.
struct Entry {
  Json fields;
  fs::path file;

  [[nodiscard]] fs::path resolve(const std::string& path) const { return fs::absolute(file).parent_path() / path; }

  // From the field NAME-data, or the file that the field NAME names.
  [[nodiscard]] std::string pem(const std::string& name) const {
    const std::string path = fields[name].text();
    const std::string data = fields[name + "-data"].text();
    if (!path.empty() && !data.empty()) throw Error("it has both {0} and {0}-data", name);
    if (!path.empty()) return read_file(resolve(path));
    try {
      return net::decode_base64(data);
    } catch (const Error& error) {
      throw Error("{}-data is {}", name, error.what());
    }
  }
};

class Merged {
 public:
  explicit Merged(const std::vector<fs::path>& files) {
    for (const fs::path& file : files) {
      const std::string text = read_file(file);
      names_ += (names_.empty() ? "" : ":") + file.string();
      try {
        add(parsers_.emplace_back().parse(yaml_to_json(text)), file);
      } catch (const Error& error) {
        throw Error("kubeconfig {}: {}", file.string(), error.what());
      }
    }
  }

  [[nodiscard]] const std::string& current_context() const { return current_context_; }
  [[nodiscard]] const std::string& names() const { return names_; }

  void read(const std::string& kind, const std::string& name, const std::function<void(const Entry&)>& reader) const {
    const auto entry = entries_.find({kind, name});
    if (entry == entries_.end()) throw Error("kubeconfig {} has no {} \"{}\"", names_, kind, name);
    try {
      reader(entry->second);
    } catch (const Error& error) {
      throw Error("kubeconfig {}: {} \"{}\": {}", entry->second.file.string(), kind, name, error.what());
    }
  }

 private:
  void add(Json root, const fs::path& file) {
    if (current_context_.empty()) current_context_ = root["current-context"].text();
    for (const std::string kind : {"cluster", "user", "context"}) {
      for (const Json& item : root[kind + "s"].items()) {
        entries_.try_emplace({kind, item["name"].text()}, Entry{item[kind], file});
      }
    }
  }

  std::deque<JsonParser> parsers_;  // they own what the entries point to
  std::map<std::pair<std::string, std::string>, Entry> entries_;
  std::string current_context_;
  std::string names_;
};

// Returns the cluster as an exec plugin is told it.
nlohmann::json read_cluster(const Entry& cluster, Config& config) {
  const Json fields = cluster.fields;
  if (config.server.empty()) config.server = fields["server"].text();
  if (config.server.empty()) throw Error("it has no server");
  if (config.server.find("://") == std::string::npos) config.server.insert(0, "https://");
  std::ignore = net::Url::parse(config.server);
  config.tls = {.authorities = cluster.pem("certificate-authority"),
                .server_name = fields["tls-server-name"].text(),
                .skip_verification = fields["insecure-skip-tls-verify"].boolean()};
  if (config.tls.skip_verification && !config.tls.authorities.empty()) {
    throw Error("it has both a certificate authority and insecure-skip-tls-verify");
  }
  if (const std::string path = fields["certificate-authority"].text(); !path.empty()) {
    config.authorities_file = cluster.resolve(path);
  }
  if (!fields["proxy-url"].text().empty()) config.proxy = fields["proxy-url"].text();

  nlohmann::json info{{"server", config.server},
                      {"tls-server-name", config.tls.server_name},
                      {"insecure-skip-tls-verify", config.tls.skip_verification},
                      {"certificate-authority-data", net::encode_base64(config.tls.authorities)},
                      {"proxy-url", config.proxy.value_or("")}};
  for (const Json& extension : fields["extensions"].items()) {
    if (extension["name"].text() != "client.authentication.k8s.io/exec") continue;
    info["config"] = nlohmann::json::parse(extension["extension"].dump());
  }
  return info;
}

ExecPlugin read_plugin(const Entry& user, const nlohmann::json& cluster_info) {
  const Json exec = user.fields["exec"];
  ExecPlugin plugin{{exec["command"].text()}, exec["apiVersion"].text(), exec["installHint"].text()};
  Program& program = plugin.program;
  if (program.command.empty()) throw Error("its exec plugin has no command");
  if (plugin.api_version.empty()) throw Error("its exec plugin has no apiVersion");
  if (exec["interactiveMode"].text() == "Always") throw Error("its exec plugin needs a terminal, and is given none");
  if (program.command.find('/') != std::string::npos) program.command = user.resolve(program.command);
  for (const Json& argument : exec["args"].items()) program.args.push_back(argument.text());
  for (const Json& variable : exec["env"].items()) program.env[variable["name"].text()] = variable["value"].text();

  nlohmann::json request{{"apiVersion", plugin.api_version}, {"kind", "ExecCredential"}};
  request["spec"]["interactive"] = false;
  if (exec["provideClusterInfo"].boolean()) request["spec"]["cluster"] = cluster_info;
  program.env["KUBERNETES_EXEC_INFO"] = request.dump();
  return plugin;
}

void read_user(const Entry& user, const nlohmann::json& cluster_info, Config& config) {
  const Json fields = user.fields;
  // Ignoring these would have us act as somebody else.
  for (const char* unsupported : {"auth-provider", "as", "as-groups"}) {
    if (fields[unsupported]) throw Error("{} is not supported", unsupported);
  }
  const net::KeyPair pair{user.pem("client-certificate"), user.pem("client-key")};
  if (!pair.certificate.empty() && pair.key.empty()) throw Error("it has a client certificate but no client-key");
  if (!pair.certificate.empty()) config.tls.identity = pair;

  if (const std::string path = fields["tokenFile"].text(); !path.empty()) {
    config.login = TokenFile{user.resolve(path)};
  } else if (const std::string token = fields["token"].text(); !token.empty()) {
    config.login = FixedToken{std::string{trimmed(token)}};
  } else if (!config.tls.identity && fields["exec"]) {
    config.login = read_plugin(user, cluster_info);
  } else if (!config.tls.identity && fields["username"]) {
    throw Error("a username and password are not supported");
  }
}

}  // namespace

Config read_kubeconfig(const std::vector<fs::path>& files, const ConfigFlags& flags) {
  const Merged merged{files};
  const std::string context_name = flags.context.empty() ? merged.current_context() : flags.context;
  if (context_name.empty()) throw Error("kubeconfig {} has no current-context: give --context", merged.names());

  Config config{.server = flags.server};
  std::string cluster_name;
  std::string user_name;
  merged.read("context", context_name, [&](const Entry& context) {
    cluster_name = context.fields["cluster"].text();
    user_name = context.fields["user"].text();
    if (!context.fields["namespace"].text().empty()) config.ns = context.fields["namespace"].text();
  });
  nlohmann::json cluster_info;
  merged.read("cluster", cluster_name, [&](const Entry& cluster) { cluster_info = read_cluster(cluster, config); });
  if (!user_name.empty()) {
    merged.read("user", user_name, [&](const Entry& user) { read_user(user, cluster_info, config); });
  }
  return config;
}

}  // namespace stepdown::kube
