#include "io/kube/config.hpp"

#include <functional>
#include <ranges>

#include "core/model/error.hpp"
#include "io/kube/kubeconfig.hpp"
#include "io/net/url.hpp"
#include "io/os/file.hpp"

namespace stepdown::kube {
namespace {

namespace fs = std::filesystem;

bool present(const fs::path& path) {
  std::error_code unreadable;  // then reading it says why
  return fs::exists(path, unreadable) || unreadable;
}

std::vector<fs::path> existing_files(const std::string& list) {
  std::vector<fs::path> files;
  for (const auto& name : std::views::split(list, ':')) files.emplace_back(name.begin(), name.end());
  std::erase_if(files, std::not_fn(present));
  if (files.empty()) throw Error("$KUBECONFIG names no file that exists: {}", list);
  return files;
}

std::optional<Config> service_account(const std::string& server) {
  const fs::path folder = "/var/run/secrets/kubernetes.io/serviceaccount";
  const std::string host = environment("KUBERNETES_SERVICE_HOST");
  const std::string port = environment("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty() || !present(folder / "token")) return std::nullopt;
  const std::string address = host.find(':') == std::string::npos ? host : "[" + host + "]";
  Config config{.server = server.empty() ? fmt::format("https://{}:{}", address, port) : server,
                .tls = {.authorities = read_file(folder / "ca.crt")},
                .login = TokenFile{folder / "token"},
                .authorities_file = folder / "ca.crt"};
  if (present(folder / "namespace")) config.ns = trimmed(read_file(folder / "namespace"));
  return config;
}

}  // namespace

Config load_config(const ConfigFlags& flags) {
  if (!flags.kubeconfig.empty()) return read_kubeconfig({flags.kubeconfig}, flags);
  if (const std::string list = environment("KUBECONFIG"); !list.empty()) {
    return read_kubeconfig(existing_files(list), flags);
  }
  // A pod's service account has no contexts, so whoever names one means a file.
  if (const auto own = flags.context.empty() ? service_account(flags.server) : std::nullopt) return *own;
  const fs::path usual = fs::path{environment("HOME")} / ".kube/config";
  if (present(usual)) return read_kubeconfig({usual}, flags);
  if (!flags.server.empty()) return {.server = flags.server};
  throw Error("no cluster to connect to: give --kubeconfig, set $KUBECONFIG, or create {}", usual.string());
}

}  // namespace stepdown::kube
