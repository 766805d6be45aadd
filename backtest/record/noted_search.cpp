#include "backtest/record/noted_search.hpp"

#include <algorithm>

#include "backtest/compiler/loader.hpp"
#include "backtest/compiler/python.hpp"
#include "backtest/validation/sampling.hpp"
#include "base/digest.hpp"
#include "base/json.hpp"
#include "base/log.hpp"

namespace lockstep {
namespace {

RecordedSearch search_of(std::string_view command, const TradingRequest& trading,
                         const BacktestContext& context, const RowRange& searched,
                         const RowRange& holdout) {
  const StrategyModule& strategy = *context.strategy.module;
  std::vector<std::string> names;
  for (const Param& param : strategy.params) names.emplace_back(param.name);
  std::ranges::sort(names);
  const std::filesystem::path file = StrategyPath::of(trading.strategy_text).file;
  return {.command = std::string(command),
          .strategy = std::string(strategy.name),
          .strategy_file =
              is_strategy_path(trading.strategy_text) ? weakly_canonical(file).string() : "",
          .param_names = join(names),
          .footprint = Footprint::of(*context.market),
          .from = context.market->time(searched.first),
          .to = context.end_time(searched),
          .holdout_to = context.end_time(holdout.size() > 0 ? holdout : searched)};
}

Digest begin_id(const RecordedSearch& search) {
  Digest id;
  id.add_text(search.command);
  id.add_text(search.strategy);
  for (const Millis time : {search.from, search.to, search.holdout_to})
    id.add(static_cast<double>(time));
  return id;
}

/// Returns why the record could not be used, or nothing.
std::string try_record(const std::function<void(SearchRecord&)>& use) {
  try {
    if (const auto file = SearchRecord::usual_file()) {
      SearchRecord record(*file);
      use(record);
    }
    return {};
  } catch (const Cancelled&) {
    throw;
  } catch (const std::runtime_error& error) {
    std::string problem = fmt::format(
        "the record of searches cannot be used ({}); set LOCKSTEP_SEARCHES to a file that you can "
        "write, or to off",
        error.what());
    log_warning("{}", problem);
    return problem;
  }
}

}  // namespace

NotedSearch::NotedSearch(std::string_view command, const TradingRequest& trading,
                         const BacktestContext& context, const StudyPlan& plan,
                         const RowRange& searched, const RowRange& holdout, double trials,
                         std::string_view variant)
    : search_(search_of(command, trading, context, searched, holdout)) {
  use_record([&](SearchRecord& record) {
    // The sample's results stand for the code, the candles and the costs. So a search stays the
    // same when its files move, and is another when a change in any of them shows in its results.
    Digest id = begin_id(search_);
    id.add_text(to_text(plan.settings.json()));
    id.add_text(variant);
    const std::vector<Trial> sample = spread_sample(context, plan, quick_sample, searched);
    for (const Trial& trial : sample) add_to(id, trial.metrics);
    if (sample.empty()) id.add_text(search_.footprint.moves);
    search_.id = id.finish();
    search_.trials = trials;
    search_.luck = luck_of_space(context, sample, searched, trials);
    record.put(search_);
  });
}

void NotedSearch::use_record(const std::function<void(SearchRecord&)>& use) {
  if (problem_.empty()) problem_ = try_record(use);
}

EarlierSearches NotedSearch::others(double trials) {
  search_.trials = trials;
  EarlierSearches earlier;
  use_record([&](SearchRecord& record) { earlier = record.beside(search_); });
  earlier.problem = problem_;
  return earlier;
}

void NotedSearch::finish(const BestByLuck& luck) {
  search_.luck = luck;
  search_.is_finished = true;
  use_record([&](SearchRecord& record) { record.put(search_); });
}

Fact NotedSearch::fact() const {
  if (!problem_.empty()) return {"Record", "cannot be used, so earlier searches are unknown"};
  const auto file = SearchRecord::usual_file();
  return {"Record", file ? "earlier searches are counted from " + file->string()
                         : "off, so earlier searches are NOT counted"};
}

void note_sweep(const TradingRequest& trading, const BacktestContext& context, const RowRange& rows,
                const ParamSets& sets, const std::string& digest) {
  try_record([&](SearchRecord& record) {
    RecordedSearch sweep = search_of("sweep", trading, context, rows, {});
    Digest id = begin_id(sweep);
    id.add_text(sweep.param_names);
    id.add_text(sweep.footprint.moves);
    sweep.id = id.finish();
    sweep.trials = static_cast<double>(sets.size());
    sweep.is_finished = true;
    record.add_sweep(sweep, sha256_of(sweep.id + digest),
                     [&] { return luck_of_sets(context, sets, rows); });
  });
}

}  // namespace lockstep
