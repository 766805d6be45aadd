// What the daemon shows of itself. The loop writes it, and other threads read copies.
#pragma once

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
#include "daemon/status/explanation.hpp"
#include "daemon/status/shown_field.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(RunState, starting, running, stale, disconnected, finished, stopped);

/// The account, as of the engine's latest event.
struct AccountView {
  struct OpenPosition {
    std::string pair;
    LivePosition live;
    double last_close;
    Levels levels;
    std::optional<Protection> protection;  ///< This is not known until the engine runs.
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
  std::string connection_error;  ///< Why the account is out of reach.

  static AccountView of(const Settings& settings, const EngineState& state);
  static AccountView of(const Engine& engine);
};

/// An evaluation as the status holds it. Decisions rest on `summary`, and `result` is only shown.
struct ShownEvaluation {
  EvaluationSummary summary;
  std::shared_ptr<const Json> result;
};

/// All that the daemon knows of itself at one moment.
struct Status {
  std::shared_ptr<const Config> config;
  RunState state = RunState::starting;
  std::string venue_error;                       ///< Why the state is stale or disconnected.
  std::string evaluation_error;                  ///< Why the latest evaluation failed.
  std::string reload_error;                      ///< Why the latest reload was refused.
  std::vector<std::string> evaluation_warnings;  ///< What the latest evaluation left out, and why.
  std::vector<std::string> channel_problems;     ///< Why alerts are not being delivered.
  std::int64_t outages = 0;
  bool replay = false;
  AccountView account;
  std::shared_ptr<const ShownEvaluation> evaluation;  ///< The latest, or null before the first.
  /// The back end of this run's latest evaluation, or else the one that its first will use.
  std::shared_ptr<const Json> backend;
  std::string backend_name;
  std::shared_ptr<const Json> params;  ///< The strategy's parameters that are in force.
  PairWeights weights;
  ShownField field;
  std::optional<Millis> warm_up_from;  ///< The first candle of the latest epoch's warm-up.
  std::string warm_up_shortfall;
  std::shared_ptr<const Json> round;  ///< The latest round, or null before the first.
  bool has_proposal = false;          ///< That round's challenger waits for approval.

  /// Whether candles arrive, the account is in reach, and nothing puts money at risk.
  bool is_healthy() const;
  /// All that an operator should look into, in sentences.
  std::vector<std::string> alerts() const;
  Agreement agreement() const;

  /// The object of /api/v1/status.
  Json json() const;
  /// The object of /api/v1/positions.
  Json positions_json() const;
  /// One line for `systemctl status`.
  std::string line() const;
};

/// Holds the Status under a lock. The trading loop updates it, and other threads take copies.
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

  /// This count rises with each update, and takes no lock to read.
  std::uint64_t edition() const { return edition_; }
  Status copy() const;

 private:
  std::atomic<std::uint64_t> edition_ = 1;
  mutable std::mutex mutex_;
  Status status_;
};

}  // namespace lockstep
