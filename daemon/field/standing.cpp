#include "daemon/field/standing.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "backtest/report/output.hpp"
#include "backtest/validation/statistics/statistics.hpp"
#include "base/json.hpp"

namespace lockstep {
namespace {

constexpr double trades_of_a_trading_set = 3;

/// An account that was ruined before counts as having lost all.
double return_between(const SetProgress& from, const SetProgress& to) {
  return from.equity > 0 && is_defined(to.equity) ? to.equity / from.equity - 1 : -1;
}

}  // namespace

std::vector<SetProgress> progress_of(std::span<const Summary> summaries) {
  std::vector<SetProgress> all;
  all.reserve(summaries.size());
  for (const Summary& summary : summaries) all.push_back({summary.final_equity, summary.trades});
  return all;
}

Standing Standing::between(std::span<const SetProgress> from, std::span<const SetProgress> to) {
  Standing standing{.live_return = return_between(from.front(), to.front()),
                    .live_trades = to.front().trades - from.front().trades,
                    .sets = to.size()};
  std::vector<double> returns;
  for (std::size_t set = 1; set < to.size(); ++set) {
    const double its_return = return_between(from[set], to[set]);
    if (its_return > standing.live_return) ++standing.rank;
    if (to[set].trades - from[set].trades >= trades_of_a_trading_set) returns.push_back(its_return);
  }
  standing.trading_sets = returns.size();
  if (returns.empty()) return standing;
  const auto gainers = std::ranges::count_if(returns, [](double gain) { return gain > 0; });
  standing.gaining = static_cast<double>(gainers) / static_cast<double>(returns.size());
  standing.median_return = percentile(std::move(returns), 0.5);
  return standing;
}

bool Standing::has_enough_sets() const {
  return trading_sets >= std::clamp<std::size_t>(sets / 2, 1, 20);
}

FieldVerdict Standing::verdict(double min_trades) const {
  if (live_trades < min_trades) return FieldVerdict::too_early;
  if (live_return >= 0) return FieldVerdict::working;
  if (!has_enough_sets()) return FieldVerdict::too_early;
  if (gaining >= 0.5) return FieldVerdict::parameters_failing;
  return gaining <= 0.25 ? FieldVerdict::strategy_failing : FieldVerdict::unclear;
}

std::string Standing::describe(double min_trades, Millis since, double gaining_before) const {
  const std::string from = format_time(since);
  if (live_trades < min_trades) {
    return fmt::format(
        "Too early to tell: the live parameters have made {} of the {} trades that it takes since "
        "{}.",
        live_trades, min_trades, from);
  }
  std::string facts =
      fmt::format("the live parameters have made {:+.2f}% since {}, and ", 100 * live_return, from);
  if (!has_enough_sets()) {
    facts += fmt::format("only {} other sets have traded enough to compare", trading_sets);
  } else {
    facts += fmt::format("{:.0f}% of the {} other sets that traded have gained", 100 * gaining,
                         trading_sets);
    if (is_defined(gaining_before))
      facts += fmt::format(", against {:.0f}% before", 100 * gaining_before);
  }
  constexpr std::array headlines{"Too early to tell", "Working",
                                 "Only these parameters are failing",
                                 "The whole strategy is failing", "Unclear"};
  static_assert(headlines.size() == enum_names<FieldVerdict>.size());
  return fmt::format("{}: {}.", headlines.at(static_cast<std::size_t>(verdict(min_trades))), facts);
}

Json Standing::json() const {
  Json all{{"rank", rank},
           {"live_return", live_return},
           {"live_trades", static_cast<std::int64_t>(live_trades)}};
  all.update(spread_json());
  return all;
}

Json Standing::spread_json() const {
  return {{"trading_sets", trading_sets},
          {"gaining", figure_json(gaining, Unit::fraction)},
          {"median_return", figure_json(median_return, Unit::fraction)}};
}

}  // namespace lockstep
