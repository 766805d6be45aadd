// Enters searches and sweeps in the user's SearchRecord, so that later verdicts count their trials.
#pragma once

#include "backtest/api/requests.hpp"
#include "backtest/report/text.hpp"
#include "backtest/search/study/study_plan.hpp"
#include "backtest/validation/search_record.hpp"

namespace lockstep {

/// One search's entry in the record. A record that cannot be used does not stop the search, but is
/// warned of, and fails the verdict.
class NotedSearch {
 public:
  /// Enters the search at once, so that it counts even if it is killed. `variant` tells it from
  /// other searches of the same plan and candles.
  NotedSearch(std::string_view command, const TradingRequest& trading,
              const BacktestContext& context, const StudyPlan& plan, const RowRange& searched,
              const RowRange& holdout, double trials, std::string_view variant = {});

  /// Returns the other searches that count against this one, which has made `trials` by now.
  EarlierSearches others(double trials);
  void finish(const BestByLuck& luck);

  /// What luck alone would give, as estimated from a quick sample of the search's space.
  const BestByLuck& first_luck() const { return search_.luck; }
  Fact fact() const;

 private:
  void use_record(const std::function<void(SearchRecord&)>& use);

  RecordedSearch search_;
  std::string problem_;
};

/// Enters a finished sweep, whose results have that `digest`.
void note_sweep(const TradingRequest& trading, const BacktestContext& context, const RowRange& rows,
                const ParamSets& sets, const std::string& digest);

}  // namespace lockstep
