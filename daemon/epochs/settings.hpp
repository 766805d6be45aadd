#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "backtest/market/pair_list.hpp"
#include "backtest/settings.hpp"
#include "base/json_fwd.hpp"
#include "exchange/paper/paper_fills.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(Mode, paper, live);

/// `named`, or without one the pairs' quote currency.
std::string currency_of_account(const std::vector<std::string>& pairs, const std::string& named);

/// All that decides which trades are made.
struct Settings {
  std::string
      market;  ///< The venue's name, then its host's in live mode, or "replay" for a simulator.
  std::vector<std::string> pairs;
  std::vector<Instrument> instruments;  ///< [pair]
  Millis timeframe = 0;
  StrategyChoice strategy;
  std::string code_id;
  AccountSettings terms;
  PaperFills fills = PaperFills::quotes;
  PairListRules pair_list;
  Mode mode = Mode::paper;
  /// While promoted parameters stand in for the configured ones: both, by name.
  std::map<std::string, double> configured;
  std::map<std::string, double> promoted;
  std::string currency;  ///< The account's. Empty for the pairs' quote currency.

  std::string account_currency() const { return currency_of_account(pairs, currency); }

  /// As if that pair were the only one, and always listed.
  Settings alone(const std::string& pair) const;
};

std::map<std::string, double> named_params(const StrategyChoice& strategy);

Json settings_json(const Settings& settings);
/// The strategy's module is null when it is a user's, and its kept copy no longer loads.
Settings settings_from_json(const Json& json, const std::filesystem::path& state_folder);

std::filesystem::path kept_modules(const std::filesystem::path& state_folder);

/// Copies a user's module into the state folder, so that its epochs can be evaluated after it has
/// been replaced.
void keep_module(const StrategyModule& strategy, const std::filesystem::path& state_folder);

/// The pairs whose candles are needed: the traded ones, and then those that are only watched.
std::vector<std::string> feed_pairs(std::vector<std::string> traded, const StrategyModule& strategy,
                                    std::string_view currency);

/// A period traded under one set of settings. It lasts until the next one starts.
struct Epoch {
  std::int64_t id = 0;
  Millis start = 0;   ///< The open of its first candle.
  Millis warmup = 0;  ///< How long before that the candles begin that warm its strategies.
  Settings settings;
  Millis due = start;         ///< Earlier than that for a promotion that came late.
  bool is_promotion = false;  ///< Or any other change of strategy.
  /// The pairs in which the daemon has since adopted positions that the strategy was never shown.
  std::set<std::string> adopted;
  std::string
      shortfall;  ///< Why more history could have changed a decision. Empty if it could not.
};

}  // namespace lockstep
