#pragma once

#include <string>

#include "base/json_fwd.hpp"
#include "cli/shared_flags.hpp"

namespace lockstep {

/// The candles and terms of a backtest or a sweep.
class Experiment {
 public:
  Experiment(const DataFlags& data, const TradingFlags& trading);

  const Market& market() const { return market_; }
  Job job() const { return market_.job(trading_.terms, first_row_, market_.rows()); }

  /// Warns of each pair that has fewer than `needed` candles before --from.
  void check_warmup(std::size_t needed) const;

  /// What was run on what: the start of the result's JSON, and the top of its text.
  Json json(const Backend& backend) const;
  std::string describe(const Backend& backend, const Json& params) const;

 private:
  Experiment(Dataset dataset, std::optional<Millis> from, TradingFlags trading);

  TradingFlags trading_;
  Millis timeframe_;
  Market market_;
  std::size_t first_row_;
  bool has_from_;
};

}  // namespace lockstep
