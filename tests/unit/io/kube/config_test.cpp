#include "io/kube/config.hpp"

#include "core/model/error.hpp"
#include "tests/unit/support/print.hpp"
#include "tests/unit/support/scratch.hpp"

namespace stepdown::kube {
namespace {

std::string kubeconfig(std::string_view cluster, std::string_view user) {
  return fmt::format(R"(
current-context: main
contexts: [{{name: main, context: {{cluster: c, user: u}}}}]
clusters: [{{name: c, cluster: {{{}}}}}]
users: [{{name: u, user: {{{}}}}}]
)",
                     cluster, user);
}

}  // namespace

TEST_CASE("the first file to define a name wins, and paths are relative to it") {
  const Scratch here;
  const Scratch there;
  there.write("ca.pem", "AUTHORITY");
  const std::string first = here.write("config", R"(
current-context: ours
contexts:
- {name: ours, context: {cluster: c, user: u, namespace: ci}}
users:
- {name: u, user: {tokenFile: token}}
)");
  const std::string second =
      there.write("config", kubeconfig("server: 'https://c:6443', certificate-authority: ca.pem", "token: other"));
  setenv("KUBECONFIG", fmt::format("{}:/no/such::{}", first, second).c_str(), 1);

  const Config config = load_config({});
  CHECK(config.server == "https://c:6443");
  CHECK(config.ns == "ci");
  CHECK(config.tls.authorities == "AUTHORITY");
  CHECK(std::get<TokenFile>(config.login).path == here.path("token"));
  CHECK(load_config({.context = "main"}).ns == "default");
  CHECK(load_config({.server = "https://d"}).server == "https://d");
  CHECK(std::get<FixedToken>(load_config({.kubeconfig = second}).login).token == "other");

  setenv("KUBECONFIG", "/no/such", 1);
  CHECK_THROWS_WITH(std::ignore = load_config({}), "$KUBECONFIG names no file that exists: /no/such");
  unsetenv("KUBECONFIG");
}

TEST_CASE("an exec plugin is told about the cluster if it asks") {
  const Scratch scratch;
  const std::string file = scratch.write("config", kubeconfig("server: 'https://c'", R"(exec: {
      apiVersion: client.authentication.k8s.io/v1, command: bin/login, args: [--for, 60],
      env: [{name: PROFILE, value: ci}], provideClusterInfo: true})"));
  const Program program = std::get<ExecPlugin>(load_config({file}).login).program;
  CHECK(program.command == scratch.path("bin/login"));
  CHECK(program.args == std::vector<std::string>{"--for", "60"});
  CHECK(program.env.at("PROFILE") == "ci");
  CHECK(program.env.at("KUBERNETES_EXEC_INFO").find(R"("server":"https://c")") != std::string::npos);
}

TEST_CASE("a bad kubeconfig gets one line that names the file and the fault") {
  const Scratch scratch;
  const std::string server = "server: 'https://c'";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", " has no current-context: give --context"},
      {"current-context: gone", R"( has no context "gone")"},
      {"clusters: 7", ": clusters should be a list, not 7"},
      {kubeconfig("", ""), R"(: cluster "c": it has no server)"},
      {kubeconfig(server + ", certificate-authority-data: '%%%%'", ""),
       R"(: cluster "c": certificate-authority-data is not valid base64)"},
      {kubeconfig(server + ", certificate-authority-data: YQ==, insecure-skip-tls-verify: true", ""),
       R"(: cluster "c": it has both a certificate authority and insecure-skip-tls-verify)"},
      {kubeconfig(server, "client-key: a, client-key-data: YQ=="),
       R"(: user "u": it has both client-key and client-key-data)"},
      {kubeconfig(server, "client-certificate: /no/such"),
       R"(: user "u": cannot read /no/such: No such file or directory)"},
      {kubeconfig(server, "as: admin"), R"(: user "u": as is not supported)"},
  };
  for (const auto& [text, api_error] : cases) {
    const std::string file = scratch.write("config", text);
    const std::string expected = "kubeconfig " + file + api_error;
    CHECK_THROWS_WITH(std::ignore = load_config({file}), expected.c_str());
  }
}

}  // namespace stepdown::kube
