#pragma once

#include <string>

#include "backtest/report/text.hpp"
#include "backtest/run/backtest.hpp"
#include "backtest/run/context.hpp"
#include "base/json.hpp"
#include "cli/market_flags.hpp"

namespace lockstep {

struct ExperimentFlags {
  DataFlags data;
  MarketFlags market;
  TradingFlags trading;
  std::vector<std::filesystem::path> detail_files;
  std::vector<std::filesystem::path> bid_files;
  std::vector<std::filesystem::path> ask_files;
  bool mid_only = false;

  void declare(Command& command, bool needs_data = true);
  /// Every file that is read, so that none is overwritten.
  std::vector<std::filesystem::path> files() const;
};

/// A result, for programs and for people.
struct Printout {  // NOLINT(bugprone-exception-escape): Json's destructor allocates
  Json json;
  std::string text;

  void print(bool as_json) const;
};

/// The candles and terms of a backtest, a sweep or a search.
class Experiment {
 public:
  explicit Experiment(const ExperimentFlags& flags);

  const Market& market() const { return market_; }
  const PairListRules& pair_list() const { return pair_list_; }
  Job job() const { return market_.job(trading_.terms, first_row_, market_.rows()); }

  RowRange rows() const { return {first_row_, market_.rows()}; }
  BacktestContext context(const std::stop_token& stop = {}) const {
    return {trading_.strategy, &market_, trading_.terms, trading_.compute, stop};
  }

  /// Warns of each pair that has fewer than `needed` candles before --from.
  void check_warmup(std::size_t needed) const;

  /// Logs what is doubtful in a backtest of `job`, and adds that to the warnings of its `json`.
  void warn_of(const BacktestResult& result, const Job& job, Json& json) const;
  /// The same for the set that a sweep or a search has found best, which it backtests.
  void warn_of(std::span<const double> params, const Job& job, Json& json) const;

  /// What was run on what: the start of the result's JSON, and the top of its text.
  Json json(const Backend& backend) const;
  std::vector<Fact> facts(const Backend& backend, const Json& params) const;

 private:
  Experiment(const ExperimentFlags& flags, Inputs inputs);
  void warn(std::string text);
  bool reads_columns() const { return !trading_.strategy.module->columns.empty(); }
  std::string describe_detail() const;
  void screen_pairs();
  void load_details(const Dataset& finer);
  void load_sides(const ExperimentFlags& flags);
  std::string describe_prices() const;

  TradingFlags trading_;
  PairListRules pair_list_;
  Market market_;
  std::size_t first_row_;
  bool has_from_;
  bool fill_gaps_;
  Millis detail_timeframe_ = 0;
  std::size_t without_detail_ = 0;
  std::size_t without_sides_ = 0;
  std::string currency_;
  std::vector<std::string> warnings_;                 ///< Of the inputs.
  mutable std::vector<std::string> warmup_warnings_;  ///< From the latest check_warmup().
};

}  // namespace lockstep
