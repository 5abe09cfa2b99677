#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "controller/providers/cloud/json_reply.hpp"
#include "controller/providers/gce/account.hpp"
#include "controller/providers/gce/resources.hpp"

namespace stepdown::gce {

// The Compute Engine API. Every call throws CloudError, or Error for a reply that makes no sense.
// Safe to use from any thread.
class Compute {
 public:
  using Stop = const std::stop_token&;

  explicit Compute(Account& account, std::function<bool()> may_write = nullptr);

  [[nodiscard]] std::vector<Zone> zones(const std::string& project, const std::string& region, Stop stop);
  [[nodiscard]] std::vector<Mig> migs(const Zone& zone, Stop stop);
  [[nodiscard]] Mig mig(const MigName& name, Stop stop);
  [[nodiscard]] std::vector<Instance> instances(const MigName& name, Stop stop, const Mig* group = nullptr);
  [[nodiscard]] JsonReply instance_template(const Mig& mig, Stop stop);
  [[nodiscard]] MachineType machine_type(const Zone& zone, const std::string& name, Stop stop);
  [[nodiscard]] std::vector<MachineType> machine_types(const Zone& zone, Stop stop);
  [[nodiscard]] std::vector<Symbol> accelerator_types(const Zone& zone, Stop stop);

  // These return once the work is scheduled.
  void create_instances(const MigName& name, const std::vector<std::string>& instances, Stop stop);
  void delete_instance(const MigName& name, const std::string& instance, Deadline send_by, Stop stop);
  void resize(const MigName& name, int size, Stop stop);

 private:
  JsonReply get(const std::string& path, Stop stop);
  void list(const std::string& method, const std::string& path, std::string_view field, Stop stop,
            const std::function<void(Json)>& visit);
  void change(const MigName& name, std::string_view verb, net::Query query, std::string body, Stop stop,
              Deadline send_by = Deadline::max());

  Endpoint api_;
};

}  // namespace stepdown::gce
