#pragma once

#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "daemon/evaluation/matcher.hpp"
#include "kernels/run.hpp"

namespace lockstep {

/// The backtest that follows the daemon through its journal. It runs free, with a wallet and
/// positions of its own, and changes settings at the candles at which the daemon did.
struct Shadow {
  std::int64_t evaluations = 0;
  std::int64_t epoch = 0;  ///< 0 before it has started.
  Millis next = 0;         ///< It has seen the candles that open before this.
  std::string code_id;     ///< What progress.states fits.
  std::vector<std::string> pairs;
  Progress progress;

  std::int64_t last_live_trade = 0;  ///< The id of the last one given to the matcher.
  Matcher matcher;

  /// Trades the kept candles that open before `end`, and returns the trades that closed. `epochs`
  /// starts with its own. Throws Cancelled when stopped.
  std::vector<NamedTrade> advance(JournalReader& journal, std::span<const Epoch> epochs, Millis end,
                                  const std::stop_token& stop);

  std::set<Signal> open_signals() const;

 private:
  void adopt(JournalReader& journal, const Epoch& current);
};

std::vector<std::byte> save_shadow(const Shadow& shadow);
/// No bytes give one that has not started.
Shadow load_shadow(std::span<const std::byte> bytes);

}  // namespace lockstep
