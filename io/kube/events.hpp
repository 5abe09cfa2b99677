#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "io/kube/client.hpp"

namespace stepdown::kube {

struct ObjectRef {
  std::string kind;  // of the core group: "Pod", "Node", "ConfigMap"
  std::string ns;    // empty for a node, whose events go to "default"
  std::string name;
  std::string uid;
  auto operator<=>(const ObjectRef&) const = default;
};

enum class EventType : std::uint8_t { Normal, Warning };

struct Event {
  ObjectRef about;
  EventType type = EventType::Normal;
  std::string reason;
  std::string message;
  auto operator<=>(const Event&) const = default;
};

// Writes core/v1 events from a thread of its own; it needs the rights to create and patch them.
class EventRecorder {
 public:
  // A repeat is counted at once, but written at most once in `repeat_interval`, as a patch to the first.
  EventRecorder(const Client& client, std::string component, Duration repeat_interval = 5min);
  // Spends up to two seconds on what is still queued.
  ~EventRecorder();

  // Never waits. Drops the event if 1,000 are queued, or if its object has had 25 and then one per repeat interval.
  void record(Event event);
  // Events that found the queue full or could not be written.
  [[nodiscard]] std::uint64_t dropped() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stepdown::kube
