#include "controller/runner_calls.hpp"

#include <nlohmann/json.hpp>

#include "io/kube/objects.hpp"
#include "io/log/log.hpp"

namespace stepdown {

void dismiss_runner(const kube::Client& client, const DismissRunner& dismissal, const kube::Call& call) {
  const Runner& runner = dismissal.runner;
  // In the foreground the garbage collector would delete the pod at once, before ARC had asked GitHub.
  const nlohmann::json options{
      {"propagationPolicy", "Background"},
      {"preconditions", {{"uid", runner.uid.str()}, {"resourceVersion", runner.resource_version}}}};
  const kube::Resource runners = kube::resource_of(kind_named("EphemeralRunner")).in(runner.ns.str());
  const kube::Reply reply = client.remove(runners.path(runner.name.str()), options.dump(), call);
  const bool gone_or_changed = reply.status == 404 || reply.status == 409;
  if (gone_or_changed) return;
  reply.expect_ok(fmt::format("dismiss the runner {}/{}", runner.ns, runner.name));
  log::info("dismissed the idle runner {}/{} from {}", runner.ns, runner.name, dismissal.node);
}

}  // namespace stepdown
