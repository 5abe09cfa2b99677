#include <algorithm>
#include <array>
#include <map>

#include "core/model/error.hpp"
#include "io/codec/decode.hpp"
#include "io/codec/fields.hpp"
#include "io/codec/pod_spec.hpp"
#include "io/codec/sizing.hpp"

namespace stepdown {
namespace {

// A webhook sees a pod before the API server has validated it, and one pod must not hold up the others.
void check_size(const PodContainers& pod) {
  constexpr std::size_t kMaxContainers = 1000;
  constexpr std::size_t kMaxResourceNames = 64;
  if (pod.containers.size() + pod.init_containers.size() > kMaxContainers)
    throw Error("it has more than {} containers", kMaxContainers);
  ResourceList named;
  for (const auto* list : {&pod.containers, &pod.init_containers}) {
    for (const Container& container : *list) {
      named.fill_from(container.resources.requests);
      named.fill_from(container.resources.limits);
      if (named.size() > kMaxResourceNames) throw Error("it names more than {} resources", kMaxResourceNames);
    }
  }
}

void copy_listed(Json listed, const ResourceList& from, ResourceList& to) {
  if (!listed) return;
  for (const auto& [resource, amount] : from) {
    if (listed["f:" + resource.str()]) to[resource] = amount;
  }
}

// `managers` has each manager's fields of the pod's spec.
std::vector<Container> as_sent(const std::vector<Container>& containers, const std::vector<Json>& managers,
                               std::string_view list) {
  constexpr std::string_view kBefore = R"(k:{"name":")";
  constexpr std::string_view kAfter = R"("})";
  std::multimap<std::string_view, Json> fields_by_name;
  for (const Json& manager : managers) {
    for (const Json& fields : manager[list].members()) {
      const std::string_view key = fields.key();
      if (!key.starts_with(kBefore) || !key.ends_with(kAfter)) continue;
      fields_by_name.emplace(key.substr(kBefore.size(), key.size() - kBefore.size() - kAfter.size()), fields);
    }
  }
  std::vector<Container> sent;
  sent.reserve(containers.size());
  for (const Container& container : containers) {
    Requirements& resources = sent.emplace_back(Container{container.name, {}, container.sidecar}).resources;
    // Taken out as they are used, so that a name that is repeated cannot multiply the work.
    while (const auto entry = fields_by_name.extract(container.name)) {
      const Json listed = entry.mapped()["f:resources"];
      copy_listed(listed["f:requests"], container.resources.requests, resources.requests);
      copy_listed(listed["f:limits"], container.resources.limits, resources.limits);
    }
  }
  return sent;
}

// A server-side apply leaves no annotation. These tools send the whole manifest each time that they run.
bool applies_again(Json manager) {
  constexpr std::array kTools{"kubectl", "helm", "argocd-controller", "kustomize-controller", "helm-controller"};
  return manager["operation"].string() == "Apply" && std::ranges::count(kTools, manager["manager"].string()) > 0;
}

void count_annotations(Json annotations, Submission& pod) {
  for (const Json& annotation : annotations.members()) {
    const bool ours = annotation.key() == kSizedAnnotation || annotation.key() == kChangedAnnotation;
    (ours ? pod.own_annotation_bytes : pod.annotation_bytes) += annotation.key().size() + annotation.text().size();
  }
}

// The API server merges matchLabelKeys into the selectors only after it has called us.
std::vector<PodAffinityTerm> decode_affinity(Json object, const Symbol& ns) {
  const Json affinity = object["spec"]["affinity"]["podAffinity"];
  if (!affinity) return {};
  return decode_terms(affinity, Pod{.ns = ns, .labels = Shared{decode_labels(object["metadata"]["labels"])}});
}

}  // namespace

Submission decode_submission(Json object) {
  const Json metadata = object["metadata"];
  const Json annotations = metadata["annotations"];
  Submission pod{.ns = decode_namespace_of(object),
                 .name = (metadata["name"].text().empty() ? metadata["generateName"] : metadata["name"]).text(),
                 .spec = decode_containers(object["spec"]),
                 .mode = annotations[kSizingAnnotation].text()};
  check_size(pod.spec);
  pod.work = decode_work(object, decode_affinity(object, pod.ns)).work;
  if (const Json sized = annotations[kSizedAnnotation]) pod.sized = sized.text();
  pod.original = decode_original_requests(annotations, pod.spec);
  if (const Json owner = find_controller(metadata); owner["kind"].text() == "TaskRun")
    pod.task_run = owner["name"].text();
  pod.priority_class = object["spec"]["priorityClassName"].text();
  pod.has_deadline = static_cast<bool>(object["spec"]["activeDeadlineSeconds"]);
  pod.applied = static_cast<bool>(annotations["kubectl.kubernetes.io/last-applied-configuration"]);
  pod.read_requests = decode_read_requests(object["spec"]);
  pod.starts_containers = !pod.work.job.empty() && starts_containers(object["spec"]);
  count_annotations(annotations, pod);

  std::vector<Json> managers;
  for (const Json& manager : metadata["managedFields"].items()) {
    const Json fields = manager["fieldsV1"];
    pod.applied = pod.applied || applies_again(manager);
    if (fields) managers.push_back(fields["f:spec"]);
    if (pod.sized && fields["f:metadata"]["f:annotations"][fmt::format("f:{}", kSizedAnnotation)]) {
      pod.author_sent_sized = true;
    }
  }
  pod.sent = managers.empty() ? pod.spec
                              : PodContainers{as_sent(pod.spec.containers, managers, "f:containers"),
                                              as_sent(pod.spec.init_containers, managers, "f:initContainers")};
  return pod;
}

}  // namespace stepdown
