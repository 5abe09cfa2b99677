#pragma once

#include <functional>
#include <string>

#include "core/model/pod.hpp"
#include "core/packing/fill_order.hpp"

namespace stepdown::simulation {

// What a pod is for, as its owner knows it. The controller may make something else of the pod.
enum class Purpose : std::uint8_t { Service, Task, Anchor };

// What a pod's owner knows and hears of it.
struct PodOwner {
  Purpose purpose = Purpose::Service;
  std::function<void()> started = [] {};
  std::function<void()> disrupted = [] {};  // evicted, preempted, refused, or gone with its node
  std::string follows;                      // the pod whose node it must share
  Resources peak;                           // of an anchor's followers
};

// What the models know of a pod, and the controller cannot see.
struct PodRecord {
  PodOwner owner;
  FillOrder preferred;
  Symbol chosen;  // its node, before the binding is stored
  Time chosen_at;
  Time started_at;  // later than its binding only on a sick node
};

}  // namespace stepdown::simulation
