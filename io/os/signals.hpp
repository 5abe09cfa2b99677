#pragma once

#include <stop_token>
#include <thread>

namespace stepdown {

// Turns SIGTERM and SIGINT into a stop request; a second signal ends the process at once.
// Construct it before any other thread starts, because threads inherit its signal mask.
class Termination {
 public:
  Termination();
  ~Termination();

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }
  // As if a signal had come.
  void request() { source_.request_stop(); }
  void wait() const;

 private:
  std::stop_source source_;
  std::jthread listener_;
};

}  // namespace stepdown
