#include "io/os/signals.hpp"

#include <csignal>
#include <cstdlib>

#include <pthread.h>

#include "io/os/clock.hpp"

namespace stepdown {

Termination::Termination() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  listener_ = std::jthread{[this, signals](const std::stop_token& closing) {
    bool signalled = false;
    for (int number = 0; sigwait(&signals, &number) == 0 && !closing.stop_requested(); signalled = true) {
      if (signalled) std::_Exit(128 + number);
      request();
    }
  }};
}

Termination::~Termination() {
  listener_.request_stop();
  pthread_kill(listener_.native_handle(), SIGINT);  // wakes its sigwait
}

void Termination::wait() const {
  while (sleep_for(token(), 24h)) {
  }
}

}  // namespace stepdown
