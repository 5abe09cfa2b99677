#pragma once

#include <optional>
#include <set>
#include <string>

#include "controller/providers/clusterapi/fleet.hpp"
#include "io/kube/client.hpp"

namespace stepdown::capi {

// Cluster API as a management cluster serves it. Reads go to the API server, never to a cache, and throw Error.
class Management {
 public:
  // Finds out which kinds are served. An empty version stands for the preferred one.
  Management(const kube::Client& client, std::string api_group, const std::string& version,
             const std::stop_token& stop);

  [[nodiscard]] const kube::Client& client() const { return client_; }
  [[nodiscard]] const std::string& api_group() const { return api_group_; }
  [[nodiscard]] bool serves(Kind kind) const { return served_.contains(plural_of(name_of(kind))); }
  [[nodiscard]] kube::Resource resource(std::string_view kind, const std::string& ns) const;

  struct Reading {
    Fleet fleet;
    std::string version;  // the group's resourceVersion, from before its machines were listed
  };
  // Nothing if the group has gone.
  [[nodiscard]] std::optional<Reading> read(const Ref& group, const std::stop_token& stop) const;
  [[nodiscard]] NodeTraits read(const TemplateRef& machine_template, const std::stop_token& stop) const;
  // Nothing if it does not exist, or we may not read it.
  [[nodiscard]] std::optional<Cluster> cluster_of(const Scalable& group, const std::stop_token& stop) const;

  // Refused with 409 unless the group is still as it was read.
  [[nodiscard]] kube::Reply set_replicas(const Reading& reading, int replicas, const std::stop_token& stop) const;
  [[nodiscard]] kube::Reply set_mark(const Machine& machine, bool marked, const std::stop_token& stop) const;

 private:
  const kube::Client& client_;
  std::string api_group_;
  std::string api_version_;
  std::set<std::string> served_;
};

}  // namespace stepdown::capi
