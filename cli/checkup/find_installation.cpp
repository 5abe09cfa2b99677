#include <algorithm>

#include "cli/checkup/probes.hpp"
#include "cli/flags/command.hpp"
#include "cli/flags/running_controller.hpp"
#include "io/codec/fields.hpp"
#include "io/codec/runs.hpp"
#include "io/net/base64.hpp"
#include "io/os/clock.hpp"
#include "io/os/file.hpp"

namespace stepdown::checkup {
namespace {

const kube::Resource kDeployments{"apps/v1", "deployments"};
const kube::Resource kWebhookConfigurations{"admissionregistration.k8s.io/v1", "mutatingwebhookconfigurations"};

// A mesh may have added a container of its own.
Deployment decode_deployment(Json object, std::string_view command) {
  const Json spec = object["spec"]["template"]["spec"];
  Deployment deployment{.ns = object["metadata"]["namespace"].text(),
                        .name = object["metadata"]["name"].text(),
                        .service_account = spec["serviceAccountName"] ? spec["serviceAccountName"].text() : "default",
                        .replicas = object["spec"]["replicas"].int32(),
                        .ready = object["status"]["readyReplicas"].int32()};
  for (const Json container : spec["containers"].items()) {
    if (container["name"].string() != command) continue;
    for (const Json arg : container["args"].items()) deployment.args.push_back(arg.text());
  }
  for (const Json volume : spec["volumes"].items()) {
    if (volume["name"].string() == "tls") deployment.mounted_certificate = volume["secret"]["secretName"].text();
  }
  return deployment;
}

// The chart has the kubelet keep the end of the log of a container that fails.
std::string start_failure_of(Json pod) {
  for (const Json container : pod["status"]["containerStatuses"].items()) {
    const Json waiting = container["state"]["waiting"];
    const std::string_view reason = waiting["reason"].string();
    if (!reason.ends_with("BackOff") && reason.find("Err") == std::string_view::npos && reason != "InvalidImageName")
      continue;
    const std::string_view log = trimmed(container["lastState"]["terminated"]["message"].string());
    return fmt::format("{}: {:.400}", reason,
                       log.empty() ? waiting["message"].string() : log.substr(log.rfind('\n') + 1));
  }
  return "";
}

void find_deployments(const kube::Client& client, const std::string& ns, Installation& installation) {
  client.list(kDeployments.in(ns).with_labels("app.kubernetes.io/name=stepdown"), [&](Json object) {
    const std::string_view part = object["metadata"]["labels"]["app.kubernetes.io/component"].string();
    if (part != "webhook" && part != "controller") return;
    std::optional<Deployment>& known = part == "webhook" ? installation.webhook : installation.controller;
    Deployment found = decode_deployment(object, part);
    if (known && known->ns != found.ns) {
      throw UsageError("stepdown is installed in the namespaces {} and {}; name one", known->ns, found.ns);
    }
    const std::string pods = decode_selector(object["spec"]["selector"]).value_or(Selector{}).str();
    client.list(kube::resources::kPods.in(found.ns).with_labels(pods), [&](Json pod) {
      if (found.start_failure.empty() && !pod["metadata"]["deletionTimestamp"])
        found.start_failure = start_failure_of(pod);
    });
    known = std::move(found);
  });
}

bool is_ours_for_pods(Json configuration, Json webhook) {
  const auto takes_pods = [](Json rule) {
    return std::ranges::count(rule["resources"].items(), "pods", &Json::string) > 0;
  };
  const std::string names = configuration["metadata"]["name"].text() + " " + webhook["name"].text();
  return names.find("stepdown") != std::string::npos && std::ranges::any_of(webhook["rules"].items(), takes_pods);
}

std::optional<WebhookEntry> find_webhook_entry(const kube::Client& client, const std::string& ns) {
  std::optional<WebhookEntry> entry;
  client.list(kWebhookConfigurations, [&](Json configuration) {
    for (const Json webhook : configuration["webhooks"].items()) {
      const Json service = webhook["clientConfig"]["service"];
      if (!is_ours_for_pods(configuration, webhook) || (service && !ns.empty() && service["namespace"].string() != ns))
        continue;
      entry = {.configuration = configuration["metadata"]["name"].text(),
               .host = service ? fmt::format("{}.{}.svc", service["name"].string(), service["namespace"].string()) : "",
               .ca_bundle = net::decode_base64(webhook["clientConfig"]["caBundle"].string()),
               .namespaces = decode_selector(webhook["namespaceSelector"]).value_or(Selector{}),
               .objects = decode_selector(webhook["objectSelector"]).value_or(Selector{})};
    }
  });
  return entry;
}

LeaderStatus decode_leader(const RunningController& controller) {
  JsonParser parser;
  const Json overview = parser.parse(controller.overview);
  LeaderStatus leader{.ns = controller.ns,
                      .heard_from = controller.heard_from,
                      .scan_interval = std::chrono::seconds{overview["scanIntervalSeconds"].int32()},
                      .role = controller.role,
                      .role_in_words = overview["role"].text(),
                      .halt = overview["halted"]["reason"].text(),
                      .halt_in_words = overview["halted"]["message"].text()};
  for (const Json group : overview["groups"].items()) {
    for (const Json hazard : group["hazards"].items()) leader.hazards.push_back(hazard.text());
    if (const Json backoff = group["backoff"]) {
      leader.failing_groups.push_back(
          fmt::format("{} fails to grow: {}", group["name"].text(), backoff["message"].text()));
    }
  }
  return leader;
}

}  // namespace

Installation find_installation(const kube::Client& client, const std::string& ns) {
  Installation installation{.now = wall_now()};
  find_deployments(client, ns, installation);
  installation.webhook_entry = find_webhook_entry(client, installation.webhook ? installation.webhook->ns : ns);
  const std::string& home = installation.controller ? installation.controller->ns : ns;
  if (const auto controller = find_running_controller(client, home, installation.now)) {
    installation.leader = decode_leader(*controller);
    const kube::Reply offer = client.get(kube::resources::kLeases.in(controller->ns).path(kOfferLease));
    if (offer.ok()) installation.offer_renewed = decode_time(JsonParser{}.parse(offer.body)["spec"]["renewTime"]);
  }
  return installation;
}

}  // namespace stepdown::checkup
