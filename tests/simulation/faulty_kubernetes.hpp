#pragma once

#include "simulation/kubernetes.hpp"
#include "tests/simulation/test_world.hpp"

namespace stepdown::simulation {

inline const Taint kNotReady{"node.kubernetes.io/not-ready", {}, Effect::NoSchedule};

// A cluster whose calls fail, whose nodes die or fall sick, and which someone pauses.
class FaultyKubernetes : public Kubernetes {
 public:
  explicit FaultyKubernetes(TestWorld& world) : Kubernetes(world), world_(world) {}

  Fault serve(const std::function<void()>& call) override;
  void remove_node(const Symbol& name, std::optional<Time> ordered) override;
  // A pod on a dead node never finishes.
  void finish(const std::string& pod) override;

  // For a while its kubelet starts no pod.
  void make_sick(const Symbol& node);
  void lose_node(const Symbol& name, bool for_good);
  void set_paused(bool paused);

  [[nodiscard]] const std::set<Symbol>& sick_nodes() const { return sick_; }
  [[nodiscard]] bool is_dead(const Symbol& node) const { return dead_.contains(node); }
  [[nodiscard]] std::optional<Time> paused_since() const { return paused_since_; }
  // The last time that nodes were opened because no controller held runs.
  [[nodiscard]] Time last_release() const { return last_release_; }

 protected:
  void start(const std::string& pod) override;
  void release_runs() override;

 private:
  TestWorld& world_;
  std::set<Symbol> dead_;
  std::set<Symbol> sick_;
  std::optional<Time> paused_since_;
  Time last_release_;
};

}  // namespace stepdown::simulation
