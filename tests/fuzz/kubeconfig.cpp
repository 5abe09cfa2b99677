#include "io/kube/kubeconfig.hpp"

#include "io/os/file.hpp"
#include "tests/fuzz/target.hpp"

namespace stepdown {
namespace {

std::string_view every_file;

}  // namespace

std::string read_file(const std::filesystem::path& /*path*/) { return std::string{every_file}; }

void fuzz(std::string_view input) {
  every_file = input;
  std::ignore = kube::read_kubeconfig({"config"}, {});
}

}  // namespace stepdown
