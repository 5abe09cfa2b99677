#include "controller/journal/pod_entry.hpp"

#include <fmt/ranges.h>

#include "io/codec/decode.hpp"
#include "io/codec/fields.hpp"
#include "io/codec/pod_status.hpp"
#include "io/codec/sizing.hpp"

namespace stepdown {
namespace {

using Account = std::pair<Ending, std::string>;

std::string with_message(std::string_view what, Json message) {
  return message.text().empty() ? std::string{what} : fmt::format("{}: {:.240}", what, message.text());
}

std::optional<Account> disruption_of(Json status) {
  if (const Json condition = disruption_condition(status)) {
    const std::string_view reason = condition["reason"].string();
    if (reason == "EvictionByEvictionAPI")
      return Account{Ending::Evicted, "it was evicted through the API, as a drain does"};
    const char* what = reason == "TerminationByKubelet"     ? "its kubelet ended it"
                       : reason.starts_with("PreemptionBy") ? "it was preempted"
                                                            : "it was lost with its node";
    return Account{Ending::Disrupted, with_message(what, condition["message"])};
  }
  // Only a kubelet that evicts or refuses a pod gives a reason for the whole of it, or one that sees its deadline pass.
  const std::string reason = status["reason"].text();
  if (status["phase"].string() != "Failed" || reason.empty()) return std::nullopt;
  return Account{reason == "DeadlineExceeded" ? Ending::Failed : Ending::Disrupted,
                 with_message(fmt::format("its kubelet ended it ({:.40})", reason), status["message"])};
}

// A sidecar is killed once the pod's work has ended, whatever came of that.
bool is_sidecar(Json spec, std::string_view name) {
  return is_injected_sidecar(name) || std::ranges::any_of(spec["initContainers"].items(), [&](Json container) {
           return container["name"].string() == name && container["restartPolicy"].string() == "Always";
         });
}

// The kubelet lists containers by name. Those that work in turn are in that order in the spec.
std::ptrdiff_t place_of(Json spec, std::string_view name) {
  const std::vector<Json> containers = spec["containers"].items();
  return std::ranges::find(containers, name, [](Json each) { return each["name"].string(); }) - containers.begin();
}

// A kill for memory, or else the first failure, since the other containers often fail because of that one.
std::optional<Account> failure_of(Json object, bool is_deleted) {
  const Json spec = object["spec"];
  std::optional<std::tuple<Time, std::ptrdiff_t, std::string>> first;
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const Json container : object["status"][list].items()) {
      const Json end = container["state"]["terminated"];
      const std::string name = container["name"].text();
      if (end["reason"].string() == "OOMKilled") {
        return Account{Ending::Failed, fmt::format("its container {} was killed for want of memory (OOMKilled)", name)};
      }
      // Deleting a pod kills its containers, which is no failure of theirs.
      if (is_deleted || end["exitCode"].integer() == 0 || is_sidecar(spec, name)) continue;
      const std::tuple failure{decode_time(end["finishedAt"]).value_or(Time{}), place_of(spec, name),
                               fmt::format("its container {} exited with {}", name, end["exitCode"].integer())};
      first = std::min(failure, first.value_or(failure));
    }
  }
  return first ? std::optional{Account{Ending::Failed, std::get<std::string>(*first)}} : std::nullopt;
}

Account account_of(Json object, const Pod& pod) {
  const Json status = object["status"];
  if (status["phase"].string() == "Succeeded") return {Ending::NoFailure, "it succeeded"};
  if (auto disruption = disruption_of(status)) return *disruption;
  // A pod that has failed is seen again with that phase. Until then a container may still be restarted, and pass.
  const bool has_ended = pod.finished() || pod.terminating();
  if (auto failure = has_ended ? failure_of(object, pod.terminating()) : std::nullopt) return *failure;
  if (!pod.terminating()) {
    // A watch shows a pod that has succeeded as it was just before.
    return pod.finished() ? Account{Ending::Failed, "it failed"} : Account{Ending::NoFailure, "no failure was seen"};
  }
  if (pod.node.empty() || pod.never_started) return {Ending::Deleted, "it was deleted before it had started"};
  return {Ending::Deleted, traits_of(pod.work->engine).hides_outcome
                               ? "it was deleted, as its engine does after any job; only the engine knows the result"
                               : "it was deleted while it ran"};
}

// A pod that its kubelet refused or evicted has no container that says when.
Time end_of(Json status, const Pod& pod, Time now) {
  if (pod.work_ended != Time{}) return std::max(pod.work_ended, pod.running_since());
  if (!pod.finished()) return now;
  Time ended = pod.running_since();
  for (const Json condition : status["conditions"].items()) {
    ended = std::max(ended, decode_time(condition["lastTransitionTime"]).value_or(Time{}));
  }
  return ended;
}

std::string sizing_of(Json object) {
  const Json annotations = object["metadata"]["annotations"];
  if (!annotations[kChangedAnnotation]) return "";
  const PodContainers given = decode_containers(object["spec"]);
  const PodContainers original = decode_original_requests(annotations, given);
  if (original.containers.empty()) return "";
  const Resources before = effective_request(original);
  const Resources after = effective_request(given);
  std::vector<std::string> changes;
  for (const Symbol& resource : {kCpu, kMemory, kEphemeralStorage}) {
    if (before.get(resource) == after.get(resource)) continue;
    changes.push_back(fmt::format("{} {} to {}", resource, format_amount(resource, before.get(resource)),
                                  format_amount(resource, after.get(resource))));
  }
  return fmt::to_string(fmt::join(changes, ", "));
}

}  // namespace

PodEntry pod_entry_of(Json object, const Pod& pod, Time now) {
  auto [ending, how] = account_of(object, pod);
  return {.ns = pod.ns.str(),
          .name = pod.name.str(),
          .uid = pod.uid.str(),
          .job = job_in_words(pod),
          .node = pod.node.str(),
          .created = pod.created,
          .started = pod.started,
          .ended = end_of(object["status"], pod, now),
          .ending = ending,
          .how = std::move(how),
          .sizing = sizing_of(object)};
}

}  // namespace stepdown
