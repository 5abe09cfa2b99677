#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "core/model/objects.hpp"
#include "io/kube/client.hpp"

namespace stepdown {

// Where a command's objects come from: files if there are any, else a cluster.
struct Source {
  std::vector<std::string> files;
  std::string kubeconfig;
  std::string context;
};

// --kubeconfig and --context
void add_cluster_flags(Command& command, Source& source);
// Those, and -f
void add_source_flags(Command& command, Source& source);

// The cluster that those flags choose. Throws Error.
[[nodiscard]] kube::Config cluster_config(const Source& source);

// A finished pod holds nothing, and on a CI cluster most pods are finished.
[[nodiscard]] kube::Resource unfinished_pods();

// Reads the files, or lists the cluster without its finished pods.
[[nodiscard]] Objects load_objects(const Source& source);

}  // namespace stepdown
