// What a service tells systemd. All of it does nothing elsewhere.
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

  /// Each says nothing where it has been said already, or does not follow.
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
