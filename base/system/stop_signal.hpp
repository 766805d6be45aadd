#pragma once

#include <atomic>
#include <cstdint>
#include <stop_token>
#include <thread>

namespace lockstep {

/// Turns SIGTERM and SIGINT into a request to stop, and keeps a closed pipe from ending the
/// process. Make it before any other thread, since threads inherit the signals that it blocks.
class StopSignal {
 public:
  enum class HangUp : std::uint8_t { ends_process, is_noted };

  explicit StopSignal(HangUp hang_up = HangUp::ends_process);
  ~StopSignal();
  StopSignal(const StopSignal&) = delete;
  StopSignal& operator=(const StopSignal&) = delete;

  std::stop_token token() const { return source_.get_token(); }
  /// Whether SIGHUP has come since the last call.
  bool take_hang_up() { return hung_up_.exchange(false); }

 private:
  std::stop_source source_;
  std::atomic<bool> hung_up_ = false;
  std::thread listener_;
};

}  // namespace lockstep
