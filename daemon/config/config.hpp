#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <optional>

#include "backtest/adapt/policy.hpp"
#include "backtest/adapt/warm_up_search.hpp"
#include "backtest/market/pair_list.hpp"
#include "backtest/settings.hpp"
#include "base/time/time.hpp"
#include "daemon/alerts/channel.hpp"
#include "daemon/engine/risk/risk_limits.hpp"
#include "daemon/epochs/settings.hpp"
#include "data/formats/column_csv.hpp"
#include "exchange/paper/paper_fills.hpp"
#include "exchange/venues/registry.hpp"
#include "kernels/backend.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(LogLevel, debug, info, warning, error);

LOCKSTEP_NAMED_ENUM(GuardAction, off, alert, pause);

struct GuardConfig {
  GuardAction mismatch = GuardAction::alert;
  GuardAction gap = GuardAction::alert;
  GuardAction drawdown = GuardAction::alert;
  double max_gap = 0.02;  ///< Of the starting cash.
  double band = 0.99;     ///< The share of Monte Carlo paths that the band holds.
};

struct EvaluationConfig {
  Millis every = millis_per_hour;  ///< In market time.
  Millis window =
      30 *
      millis_per_day;  ///< What the neighbouring parameters are ranked on, and the guards look at.
  Compute compute;
  double budget = 0.25;  ///< The most of the time that evaluations may take.
  bool calibrate = true;
  GuardConfig guards;
};

inline constexpr std::string_view default_api_address = "127.0.0.1:8787";

/// Explained, key by key, in examples/paper.toml and examples/live.toml.
struct Config {
  Mode mode = Mode::paper;
  std::filesystem::path state;
  VenueConfig venue;  ///< Its pairs are feed_pairs().
  std::vector<std::string> pairs;
  std::vector<std::string> leaving;  ///< Those among them that the file no longer names.
  PairListRules pair_list;
  std::vector<std::filesystem::path> column_files;
  ColumnRequest column_request;
  Millis column_wait = 5 * millis_per_second;  ///< 0 is off.
  std::size_t warmup_candles = 1000;
  std::size_t warmup_limit = default_warmup_limit;
  std::string bot_name;         ///< What OrderMark::bot is made of: live.name, or the file's path.
  std::filesystem::path store;  ///< Empty for the usual one.
  std::string store_source;     ///< Empty for the venue's own.
  Millis candle_deadline = 5 * millis_per_second;
  StrategyChoice strategy;
  AccountSettings terms;
  std::string currency;  ///< The account's. Empty for the pairs' quote currency.
  PaperFills fills = PaperFills::quotes;
  AccountConfig account;  ///< In live mode.
  RiskLimits risk;
  EvaluationConfig evaluation;
  Address listen = Address::parse(default_api_address);
  Secret api_token;                    ///< Empty for the one that the state folder keeps.
  std::vector<std::string> api_hosts;  ///< Further names of the API, in lower case.
  LogLevel log_level = LogLevel::info;
  Policy policy;
  AlertConfig alerts;
  std::optional<Millis> keep = 90 * millis_per_day;  ///< Empty keeps everything.
  std::map<std::string, std::string> written;  ///< The file's values as TOML, by their dotted keys.
};

/// Whether it lies where the systemd units look, which gives it a state folder by its name.
bool is_service_file(const std::filesystem::path& file);

/// Makes its log level the process's.
void apply_log_level(const Config& config);

/// What evaluations will run on. Throws std::runtime_error when the one configured cannot run.
Backend evaluation_backend(const Config& config);

/// Throws an InputError with the file, the line and the mend. Paths in the file are taken from the
/// file's own folder.
Config load_config(const std::filesystem::path& file);

/// Its [adapt] and [feedback] alone.
Policy load_policy(const std::filesystem::path& file, const StrategyChoice& strategy);

// For clients of the daemon that a file configures. These read neither keys nor the strategy.

struct DaemonPlace {
  std::filesystem::path state;
  Address listen = Address::parse(default_api_address);
};

DaemonPlace load_daemon_place(const std::filesystem::path& file);
/// Empty when the file names none.
Secret load_api_token(const std::filesystem::path& file);

}  // namespace lockstep
