// What the daemon shows of itself. The loop writes it, and other threads read copies.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "daemon/config/config.hpp"
#include "daemon/engine/engine.hpp"
#include "daemon/epochs/settings.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(RunState, starting, running, stale, disconnected, finished, stopped);

/// The account, as of the engine's latest event.
struct AccountView {
  struct OpenPosition {
    std::string pair;
    LivePosition holding;
    double last_close;
    Levels levels;
    std::optional<Protection> protection;  ///< Not known until the engine runs.
  };

  std::optional<Millis> last_bar;
  std::int64_t candles = 0;
  std::int64_t closed_trades = 0;
  double cash = 0;
  double equity = 0;
  std::vector<OpenPosition> positions;
  std::map<std::string, Decimal> dust;  ///< By pair.
  std::map<std::string, OutsideFee> outside_fees;
  Controls controls;
  std::vector<std::string> entry_blocks;
  std::vector<std::string> alerts;
  std::vector<std::string> faults;
  int unprotected_positions = 0;
  std::string strategy_fault;
  std::string trouble;  ///< Why the account is out of reach.

  static AccountView of(const Settings& settings, const EngineState& state);
  static AccountView of(const Engine& engine);
};

struct Status {
  std::shared_ptr<const Config> config;
  RunState state = RunState::starting;
  std::string venue_error;                    ///< Why it is stale or disconnected.
  std::string evaluation_error;               ///< Why the latest evaluation failed.
  std::string reload_error;                   ///< Why the latest reload was refused.
  std::vector<std::string> omissions;         ///< Of the latest evaluation, in words.
  std::vector<std::string> channel_problems;  ///< Of those that alerts go to.
  std::int64_t outages = 0;
  bool replay = false;
  AccountView account;
  std::shared_ptr<const Json> evaluation;  ///< The latest, if there is one.
  std::shared_ptr<const Json> backend;     ///< That of this run's latest evaluation, or its first.
  std::shared_ptr<const Json> params;      ///< Those in force.
  PairWeights weights;
  std::optional<Millis> warm_up_from;  ///< Of the latest epoch.
  std::string warm_up_shortfall;
  std::shared_ptr<const Json> round;  ///< The latest, if there is one.
};

class StatusBoard {
 public:
  /// Throws std::runtime_error when the configured back end cannot run.
  explicit StatusBoard(const Config& config);

  template <class Change>
  void update(const Change& change) {
    const std::lock_guard lock(mutex_);
    change(status_);
    ++edition_;
  }

  /// Rises with each update, and takes no lock to read.
  std::uint64_t edition() const { return edition_; }
  Status copy() const;
  Json status_json() const;
  Json positions_json() const;
  /// For `systemctl status`.
  std::string line() const;

 private:
  std::atomic<std::uint64_t> edition_ = 1;
  mutable std::mutex mutex_;
  Status status_;
};

}  // namespace lockstep
