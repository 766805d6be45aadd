#pragma once

#include <stop_token>
#include <thread>

namespace lockstep {

/// Turns SIGTERM and SIGINT into a request to stop, and keeps a closed pipe from ending the
/// process. Make it before any other thread, since threads inherit the signals that it blocks.
class StopSignal {
 public:
  StopSignal();
  ~StopSignal();
  StopSignal(const StopSignal&) = delete;
  StopSignal& operator=(const StopSignal&) = delete;

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::thread listener_;
};

}  // namespace lockstep
