#include "backtest/api/requests.hpp"

#include <algorithm>
#include <utility>

#include "backtest/account_options.hpp"
#include "backtest/compiler/loader.hpp"
#include "backtest/market/contracts.hpp"
#include "backtest/market/requirements.hpp"
#include "backtest/market/trading_mode.hpp"
#include "base/option_name.hpp"

namespace lockstep {
namespace {

/// Takes the bid and ask candles that the store keeps beside the traded ones, if there are any.
void find_sides(ExperimentRequest& request) {
  if (request.bid_files.empty() != request.ask_files.empty())
    throw InputError("{} and {} go together; give both", "bid"_option, "ask"_option);
  if (!request.bid_files.empty() && (request.mid_only || request.has_detail())) {
    throw InputError("{} and {} cannot stand beside {} or {}; keep one way", "bid"_option,
                     "ask"_option, "mid_only"_option, "detail"_option);
  }
  if (!request.data.is_from_store || !request.bid_files.empty() || request.mid_only ||
      request.has_detail())
    return;
  for (const std::filesystem::path& file : request.data.files) {
    if (!exists(file_of_side(file, "bid")) || !exists(file_of_side(file, "ask"))) continue;
    request.bid_files.push_back(file_of_side(file, "bid"));
    request.ask_files.push_back(file_of_side(file, "ask"));
  }
}

void find_contracts(ExperimentRequest& request) {
  std::vector<std::string> pairs = request.market.pairs;
  if (pairs.empty()) pairs = pairs_named_in(request.data);
  std::ranges::transform(pairs, pairs.begin(), upper_case);
  std::ranges::sort(pairs);
  pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
  AccountSettings& account = request.trading.account;
  settle_account_for(pairs, account);
  check_liquidation_fee(account);
  if (account.trades_perpetuals() && !request.market.currency.empty()) {
    throw InputError("a perpetual's account is kept in the asset that it settles in; leave out {}",
                     "currency"_option);
  }
  if (account.maintenance_margin > 0 && !request.contracts.files.tiers.empty())
    throw InputError("{} takes the place of {}; keep one", "maintenance_margin"_option,
                     "tiers"_option);
  request.contracts.resolve(request.data.files, pairs, request.data.notes);
}

/// A strategy that builds its own candles trades on the finer ones, so that its stops move on each
/// of them. Returns false unless there are finer candles for all that is traded, and nothing else.
bool trade_on_details(ExperimentRequest& request) {
  DatasetRequest& data = request.data;
  const StrategyModule& strategy = *request.trading.strategy.module;
  if (request.detail_files.empty() || !strategy.other_pairs.empty() ||
      !request.market.currency.empty() || data.in_memory)
    return false;
  std::vector<Note> ignored;
  const Dataset own = dataset_of(data.read(ignored));
  const std::vector<CandleRun> finer =
      read_runs(request.detail_files, {.rules = data.request.rules}, ignored);
  if (finer.size() != own.series.size()) return false;
  Millis first = end_of_time;
  Millis end = 0;
  for (const Series& series : own.series) {
    const auto run = std::ranges::find(finer, series.pair, &CandleRun::pair);
    const Millis its_first = std::max(series.candles.front().time, data.from.value_or(0));
    const Millis its_end =
        std::min(series.candles.back().time + own.timeframe, data.to.value_or(end_of_time));
    if (run == finer.end() || run->timeframe != finer.front().timeframe ||
        run->timeframe >= own.timeframe || own.timeframe % run->timeframe != 0 ||
        run->candles.front().time > series.candles.front().time ||
        run->candles.back().time + run->timeframe < its_end)
      return false;
    if (run->candles.front().time < its_first) first = std::min(first, its_first);
    end = std::max(end, its_end);
  }
  data.files = std::exchange(request.detail_files, {});
  data.request.wanted.timeframe = finer.front().timeframe;
  data.is_from_store = false;
  if (first != end_of_time) data.from = first;
  data.to = end;
  return true;
}

}  // namespace

std::vector<std::filesystem::path> TradingRequest::files() const {
  std::vector<std::filesystem::path> all = files_of(*strategy.module);
  if (!params_file.empty()) all.push_back(params_file);
  if (!cost_file.empty()) all.push_back(cost_file);
  return all;
}

void ExperimentRequest::resolve(bool needs_data) {
  if (is_resolved) return;
  market.adjust(trading.account);
  meet_requirements(data, *trading.strategy.module);
  suit_strategy(trading.strategy, trading.strategy_text, market.pairs, trading.account.leverage,
                data);
  const StrategyModule& strategy = *trading.strategy.module;
  // The wrong currency is named here, before the pairs that the strategy watches in it are missed.
  check_quote(strategy, market.pairs);
  market.resolve(data, strategy);
  if (market.pairs.empty()) check_quote(strategy, pairs_named_in(data));
  if (needs_data && !data.is_given())
    throw InputError("{} is required, or else {} for candles of the store", "data"_option,
                     "pairs"_option);
  detail_files = expand_folders(detail_files, {market.pairs}, data.notes);
  find_sides(*this);
  find_contracts(*this);
  if (strategy.requirements.takes_finer_candles && has_detail() && !trade_on_details(*this)) {
    warnings.emplace_back(
        "the finer candles only decide the order of fills, and stops and callbacks still run at "
        "the strategy's own closes; to run them more often, give the finer candles as the data, "
        "with their timeframe");
  }
  is_resolved = true;
}

std::vector<std::filesystem::path> ExperimentRequest::files() const {
  std::vector<std::filesystem::path> all = market.files(data);
  for (const auto* more : {&detail_files, &bid_files, &ask_files, &settings_files})
    all.insert(all.end(), more->begin(), more->end());
  std::ranges::copy(contracts.all_files(), std::back_inserter(all));
  std::ranges::copy(trading.files(), std::back_inserter(all));
  return all;
}

void SweepRequest::add_grid(const std::string& text) {
  axes.push_back(parse_axis(*trading.strategy.module, text));
  grids.push_back(text);
}

}  // namespace lockstep
