#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "base/json_fwd.hpp"
#include "daemon/config/config.hpp"

namespace lockstep {

class EventLoop;

struct DaemonOptions {
  /// Stop once a replay has ended and been evaluated, instead of staying up to be queried.
  bool exit_when_done = false;
  /// Takes a line for each trade and evaluation. By default they are logged.
  std::function<void(const std::string&)> announce;
  /// Called, for benchmarks, once every pair's strategy has seen the candle that opened then.
  std::function<void(Millis open)> on_decided;
  /// Throw an InputError if the strategy fails in its warm-up, instead of going on without it.
  bool needs_sound_strategy = false;
};

/// Joins the feed, the trader, the evaluator and the REST API on one event loop. The strategy runs
/// in workers, so main() must call serve_if_worker().
class Daemon {
 public:
  /// Takes the state folder and starts to listen, but does not connect to the venue yet.
  Daemon(EventLoop& loop, const Config& config, DaemonOptions options);
  ~Daemon();
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  /// Runs the loop, and trades until stopped. After an exception, all that matters is
  /// journalled.
  void run(const std::stop_token& stop);

  // These five are for the loop's thread.

  /// Stops, but leaves resting entries at the venue, since another Daemon is about to take over.
  void stop_for_reload();
  /// Whether the daemon has recovered, and has once been in reach of its account with no candle
  /// missing.
  bool is_ready() const;
  /// Takes a changed configuration without a pause, or returns false when that needs a new Daemon.
  /// Throws an InputError, with nothing changed, for one that is wrong.
  bool reconfigure(const Config& config);
  void note_reload(const std::string& changes);
  void note_refused_reload(const std::string& cause);

  const Address& api_address() const;
  /// The object of /api/v1/status. Any thread may ask.
  Json status() const;
  std::string status_line() const;
  bool has_open_positions() const;
  /// Says how the strategy has failed, or is empty.
  std::string strategy_fault() const;
  /// Says why the latest evaluation failed, or is empty.
  std::string evaluation_error() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lockstep
