#pragma once

#include "simulation/cloud.hpp"
#include "tests/simulation/faulty_kubernetes.hpp"
#include "tests/simulation/purchases.hpp"

namespace stepdown::simulation {

// A cloud whose calls, launches and machines fail, and whose groups have quirks.
class FaultyCloud : public Cloud {
 public:
  FaultyCloud(TestWorld& world, FaultyKubernetes& kubernetes)
      : Cloud(world, kubernetes), purchases_(world, kubernetes), world_(world), kubernetes_(kubernetes) {}

  void start() override;
  [[nodiscard]] bool is_discovered(const Symbol& group) const;

 protected:
  [[nodiscard]] NodeGroup make_group(const GroupSpec& spec) const override;
  void answer(const CloudCommand& command, Duration delay, const Work& work, const Reply& reply) override;
  Outcome delete_instance(const DeleteInstance& command, Time ordered) override;
  void fill(const Symbol& id) override;
  void register_node(const Symbol& group, const Instance& instance) override;
  [[nodiscard]] CloudView current_view() const override;
  [[nodiscard]] Time last_read() const override { return unreadable_since_.value_or(Cloud::last_read()); }

  PurchaseAudit purchases_;

 private:
  void choose_fate(const Symbol& group, const std::string& id, const Symbol& name);
  void start_late(Node& node, const GroupQuirks& quirks);
  void interrupt(const Symbol& group, const std::string& id, const Symbol& node);
  void replace(const Symbol& group, const std::string& id);
  void suffer_outages();

  TestWorld& world_;
  FaultyKubernetes& kubernetes_;
  std::optional<Time> unreadable_since_;
};

}  // namespace stepdown::simulation
