#include "base/system/stop_signal.hpp"

#include <csignal>

#include <pthread.h>

namespace lockstep {

StopSignal::StopSignal(HangUp hang_up) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGTERM);
  sigaddset(&awaited, SIGINT);
  if (hang_up == HangUp::is_noted) sigaddset(&awaited, SIGHUP);
  sigset_t blocked = awaited;
  sigaddset(&blocked, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);

  listener_ = std::thread([this, awaited] {
    for (int received = 0; sigwait(&awaited, &received) == 0 && received == SIGHUP;)
      hung_up_ = true;
    source_.request_stop();
  });
}

StopSignal::~StopSignal() {
  pthread_kill(listener_.native_handle(), SIGINT);
  listener_.join();
}

}  // namespace lockstep
