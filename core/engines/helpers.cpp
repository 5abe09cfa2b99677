#include "core/engines/engines.hpp"

namespace stepdown::engines {
namespace {

// "kube-pod://NAME?namespace=NS" or "tcp://NAME.NS.svc:1234". Any other daemon is on the client's own node.
DaemonAddress parse_daemon_address(std::string_view address) {
  const auto up_to = [](std::string_view text, const char* ends) { return text.substr(0, text.find_first_of(ends)); };
  const auto after = [](std::string_view text, std::string_view start) {
    const std::size_t at = text.find(start);
    return at == std::string_view::npos ? std::string_view{} : text.substr(at + start.size());
  };
  if (address.starts_with("kube-pod://")) {
    return {up_to(after(address, "namespace="), "&"), up_to(after(address, "://"), "?"), true};
  }
  const std::string_view host = address.starts_with("tcp://") ? up_to(after(address, "://"), ":/") : "";
  if (host == "localhost" || host.starts_with("127.")) return {};
  // A StatefulSet's pod is POD.SERVICE.NS.
  const std::string_view rest = after(host.substr(0, host.find(".svc")), ".");
  const bool is_pod = rest.find('.') != std::string_view::npos;
  return {is_pod ? after(rest, ".") : rest, up_to(host, "."), is_pod};
}

}  // namespace

void add_helpers(const PodMetadata& pod, Work& work) {
  for (const char* variable : {"BUILDKIT_HOST", "_EXPERIMENTAL_DAGGER_RUNNER_HOST"}) {
    if (work.daemon.name.empty()) work.daemon = parse_daemon_address(pod.env(variable));
  }
  if (work.role != Role::None && work.role != Role::Service) return;
  // A mirror may have renamed the image.
  const auto is_named = [&](const char* part) { return pod.name.find(part) != std::string::npos; };
  work.builds_images = pod.has_image("buildkit") || pod.has_image("registry.dagger.io/engine") ||
                       (is_named("buildkit") && !is_named("buildkite")) || is_named("dagger");
  for (const EngineTraits& engine : all_engines()) {
    if (!engine.manager_image.empty() && pod.has_image(engine.manager_image)) work.manages = engine.engine;
  }
}

}  // namespace stepdown::engines
