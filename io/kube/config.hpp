#pragma once

// Where the API server is, and who we are to it.

#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include "io/net/tls.hpp"
#include "io/os/process.hpp"

namespace stepdown::kube {

struct NoToken {};
struct FixedToken {
  std::string token;
};
struct TokenFile {
  std::filesystem::path path;
};
// Prints a token or a client certificate.
struct ExecPlugin {
  Program program;  // its environment includes KUBERNETES_EXEC_INFO
  std::string api_version;
  std::string install_hint;
};
using Login = std::variant<NoToken, FixedToken, TokenFile, ExecPlugin>;

struct Config {
  std::string server;
  net::ClientTls tls;
  std::optional<std::string> proxy;  // absent: from the environment
  Login login;
  std::string ns = "default";              // the context's, or the pod's own
  std::filesystem::path authorities_file;  // where tls.authorities came from, if from a file of their own
};

// The flags that choose a cluster. All may be empty.
struct ConfigFlags {
  std::string kubeconfig;
  std::string context;
  std::string server;  // replaces the kubeconfig's; with no kubeconfig anywhere, it is used without credentials
};

// From --kubeconfig, else $KUBECONFIG, else the pod's service account, else ~/.kube/config.
// Throws an Error that names the file and the entry at fault.
[[nodiscard]] Config load_config(const ConfigFlags& flags);

}  // namespace stepdown::kube
