#pragma once

#include "tests/simulation/faulty_cloud.hpp"

namespace stepdown::simulation {

// Checks each command to the cloud against the promises.
class AuditedCloud : public FaultyCloud {
 public:
  AuditedCloud(TestWorld& world, FaultyKubernetes& kubernetes)
      : FaultyCloud(world, kubernetes), world_(world), kubernetes_(kubernetes) {}

  void execute(const CloudCommand& command, const Reply& reply) override;

 protected:
  Outcome resize(const Resize& command) override;
  Outcome delete_instance(const DeleteInstance& command, Time ordered) override;
  Instance& launch(NodeGroup& group, Duration boot_time) override;

 private:
  void note_order(const CloudCommand& command);

  TestWorld& world_;
  const FaultyKubernetes& kubernetes_;
};

}  // namespace stepdown::simulation
