#include "cli/flags/source.hpp"

#include "io/codec/decode.hpp"
#include "io/codec/files.hpp"
#include "io/codec/kinds.hpp"

namespace stepdown {

Objects list_objects(const kube::Client& client) {
  Objects objects;
  for (const Kind& kind : object_kinds()) {
    if (kind.name == "Pod") continue;
    const kube::Resource resource{kind.group.empty() ? "v1" : fmt::format("{}/v1", kind.group),
                                  std::string{kind.plural}};
    client.list(resource, [&](Json item) {
      try {
        kind.add(objects, item, kind.name);
      } catch (const Error& error) {
        throw Error("{} {}: {}", kind.name, item["metadata"]["name"].text(), error.what());
      }
    });
  }
  // Last, because they change fastest.
  client.list(kube::resources::kUnfinishedPods,
              [&](Json pod) { objects.pods.push_back(std::make_shared<const Pod>(decode_pod_leniently(pod))); });
  return objects;
}

void add_cluster_flags(Command& command, Source& source) {
  Flag& kubeconfig = command.add("kubeconfig", source.kubeconfig, "The file that says how to reach the cluster.");
  kubeconfig.type = "FILE";
  kubeconfig.default_text = "$KUBECONFIG, the pod's service account, ~/.kube/config";
  command.add("context", source.context, "The kubeconfig's context to use.").default_text = "the current one";
}

void add_source_flags(Command& command, Source& source) {
  Flag& files = command.add("filename", source.files,
                            "Read objects from this JSON or YAML file or directory, in place of a cluster. "
                            "\"-\" is standard input.");
  files.type = "FILE";
  files.letter = 'f';
  add_cluster_flags(command, source);
}

kube::Config cluster_config(const Source& source) { return kube::load_config({source.kubeconfig, source.context}); }

Objects load_objects(const Source& source) {
  return source.files.empty() ? list_objects(kube::Client{cluster_config(source)}) : read_objects(source.files);
}

}  // namespace stepdown
