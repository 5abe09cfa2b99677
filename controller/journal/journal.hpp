#pragma once

#include <mutex>
#include <thread>

#include "core/journal/page.hpp"
#include "core/journal/witness.hpp"
#include "io/kube/client.hpp"
#include "io/kube/events.hpp"

namespace stepdown {

// Writes down how each build and node ended, for `explain` to tell afterwards. Any thread may call it.
class Journal {
 public:
  // It writes once in each interval, from a thread of its own, and only while `leads` says so.
  Journal(const kube::Config& config, kube::ObjectRef status, Duration interval, std::function<bool()> leads);

  void pod_ended(Json object, const Pod& pod);
  // For the last version of a pod that has left the watch of unfinished pods, which does not decode it.
  void pod_gone(Json object);
  void planned(const Report& report, std::span<const EndedWait> ended_waits);
  void answered(const Answer& answer);

 private:
  void run(const std::stop_token& stop);
  [[nodiscard]] JournalPage take_news();
  void write(const kube::Call& call);

  kube::Client client_;  // its own, so that it never uses up the rate limit of a removal
  kube::ObjectRef status_;
  Duration interval_;
  std::function<bool()> leads_;
  std::mutex mutex_;  // guards the next two
  Witness witness_;
  JournalPage news_;
  JournalPage unwritten_;  // these two are the thread's
  bool is_failing_ = false;
  std::jthread thread_;
};

}  // namespace stepdown
