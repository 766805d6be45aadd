// Enters the searches of commands in the user's record. See SearchRecord.
#pragma once

#include "backtest/report/text.hpp"
#include "backtest/search/study/study_plan.hpp"
#include "backtest/validation/search_record.hpp"
#include "cli/shared_flags.hpp"

namespace lockstep {

/// A record that cannot be used stops no search. It is warned of, and fails the verdict.
class NotedSearch {
 public:
  /// Notes it at once, so that one that is killed counts too. `variant` is what tells it from
  /// others of its plan and candles.
  NotedSearch(std::string_view command, const TradingFlags& trading, const BacktestContext& context,
              const StudyPlan& plan, const RowRange& searched, const RowRange& holdout,
              double trials, std::string_view variant = {});

  /// The others, now that this one has made so many trials.
  EarlierSearches others(double trials);
  void finish(const BestByLuck& luck);

  /// As a quick sample of its space tells it.
  const BestByLuck& first_luck() const { return search_.luck; }
  Fact fact() const;

 private:
  void use_record(const std::function<void(SearchRecord&)>& use);

  RecordedSearch search_;
  std::string problem_;
};

/// `digest` is that of its results.
void note_sweep(const TradingFlags& trading, const BacktestContext& context, const RowRange& rows,
                const ParamSets& sets, const std::string& digest);

}  // namespace lockstep
