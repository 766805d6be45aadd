// Notifies systemd of the daemon's state, and feeds its watchdog. Outside systemd it does nothing.
#pragma once

#include <string>

#include "exchange/transport/async.hpp"

namespace lockstep {

class Systemd {
 public:
  Systemd();

  /// How often pulse() must be called.
  SteadyClock::duration pace() const;
  /// Feeds the watchdog when that is due.
  void pulse();

  /// Each sends a notification only if it changes the state that systemd knows.
  void ready();
  void reloading();
  void show(const std::string& status);
  static void stopping();

  bool is_listening() const { return is_listening_; }

 private:
  bool is_listening_;
  bool is_ready_ = false;
  SteadyClock::duration watchdog_{};
  SteadyClock::time_point fed_;
  std::string shown_;
};

}  // namespace lockstep
