#include "cli/stop_signal.hpp"

#include <csignal>

#include <pthread.h>

namespace lockstep {

StopSignal::StopSignal() {
  sigset_t stopping;
  sigemptyset(&stopping);
  sigaddset(&stopping, SIGTERM);
  sigaddset(&stopping, SIGINT);
  sigset_t blocked = stopping;
  sigaddset(&blocked, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);

  listener_ = std::thread([this, stopping] {
    int received = 0;
    sigwait(&stopping, &received);
    source_.request_stop();
  });
}

StopSignal::~StopSignal() {
  pthread_kill(listener_.native_handle(), SIGINT);
  listener_.join();
}

}  // namespace lockstep
