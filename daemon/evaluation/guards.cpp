#include "daemon/evaluation/guards.hpp"

#include <algorithm>

#include "backtest/report/analysis/curves.hpp"
#include "backtest/validation/monte_carlo.hpp"
#include "daemon/inputs/bar_enricher.hpp"
#include "daemon/journal/queries/performance.hpp"

namespace lockstep {
namespace {

/// Forgets the entries before the window, and gives the one for `now`, which starts as `first`.
template <class Value>
Value& entry_in(std::map<Millis, Value>& history, Millis now, Millis window, Value first) {
  const Millis step = std::max<Millis>(window / 30, 1);
  history.erase(history.begin(), history.lower_bound(now - window));
  return history.try_emplace(now / step * step, first).first->second;
}

/// Capital that has been added or withdrawn counts as if it had always been so.
double live_drawdown(JournalReader& journal, Millis from, Millis to) {
  const std::map<Millis, double> capital = capital_history(journal);
  std::vector<double> equity;
  for (const auto& [time, value] : live_equity(journal, from, to)) {
    const double then = std::prev(capital.upper_bound(time))->second;
    equity.push_back(value + (capital.rbegin()->second - then));
  }
  return equity.empty() ? 0 : std::ranges::max(drawdowns(equity, equity.front()));
}

}  // namespace

/// How far live profit has fallen behind the backtest's, from where it stood best in the window.
double Guards::fall_behind(Millis end, Millis window, double gap) {
  double best = gaps.empty() ? 0 : gaps.rbegin()->second;
  double& latest = entry_in(gaps, end, window, gaps.empty() ? 0 : gap);
  latest = std::max(latest, gap);
  for (const auto& [time, earlier] : gaps) best = std::max(best, earlier);
  return best - gap;
}

/// The Monte Carlo paths are made from the period before the judged one. Otherwise a bad period
/// would widen its own band.
void Guards::draw_band(JournalReader& journal, const Epoch& epoch, Millis end,
                       const EvaluationConfig& config, const std::stop_token& stop) {
  constexpr Millis fewest_candles = 200;
  constexpr Millis candles_backtested = 250'000;
  const Settings& settings = epoch.settings;
  const Millis timeframe = settings.timeframe;
  const Millis warmup = timeframe * static_cast<Millis>(settings.strategy.warmup(timeframe));
  band = undefined;
  band_length = std::min({config.window, (end - journal.first_candle().value_or(end) - warmup) / 2,
                          timeframe * (candles_backtested / std::ssize(settings.pairs))}) /
                timeframe * timeframe;
  if (band_length < fewest_candles * timeframe) return;

  const Millis to = end - band_length;
  const Market market = enriched_market(journal, settings, to - band_length - warmup, to);
  const RowRange rows{market.row_from(to - band_length), market.rows()};
  if (std::cmp_less(rows.size(), fewest_candles / 2)) return;
  Compute compute = config.compute;
  compute.must_finish = true;
  const MonteCarlo paths({settings.strategy, &market, settings.terms, compute, stop}, rows,
                         {.paths = 200});
  // A strategy that hardly traded then says nothing of its drawdowns.
  if (paths.percentile_of(&Metrics::trades, 0.5) < 5) return;
  band = paths.percentile_of(&Metrics::max_drawdown, config.guards.band);
}

std::vector<GuardVerdict> Guards::review(JournalReader& journal, const Epoch& epoch, Millis end,
                                         const Findings& findings, const EvaluationConfig& config,
                                         const std::stop_token& stop) {
  const GuardConfig& guards = config.guards;
  std::vector<GuardVerdict> all;
  const auto judge = [&](GuardKind kind, GuardAction action, double value, double limit,
                         const std::string& text) {
    const std::string name(name_of(kind));
    const bool is_tripped = action != GuardAction::off && value > limit;
    const bool is_new = is_tripped && tripped.insert(name).second;
    if (!is_tripped) tripped.erase(name);
    all.push_back({kind, action, value, limit, is_tripped, is_new, is_tripped ? text : ""});
  };

  entry_in<std::int64_t>(mismatches, end, config.window, 0) += findings.new_mismatches;
  std::int64_t recent = 0;
  for (const auto& [time, count] : mismatches) recent += count;
  // New mismatches after an evaluation without any make the guard act again, even while earlier
  // ones keep it tripped.
  if (!std::exchange(had_new_mismatches, findings.new_mismatches > 0) && had_new_mismatches)
    tripped.erase(std::string(name_of(GuardKind::mismatch)));
  judge(GuardKind::mismatch, guards.mismatch, static_cast<double>(recent), 0,
        "the daemon and the backtest have decided differently; first seen in " + findings.mismatch);

  const double behind = fall_behind(end, config.window, findings.gap) / epoch.settings.terms.cash;
  judge(GuardKind::gap, guards.gap, behind, guards.max_gap,
        fmt::format("live profit has fallen behind the backtest's by {:.2f}% of the capital, "
                    "past guard.max_gap; see `lockstep explain`",
                    100 * behind));

  if (guards.drawdown == GuardAction::off) {
    band = undefined;
    band_day = -1;
  } else if (std::exchange(band_day, end / millis_per_day) != end / millis_per_day) {
    draw_band(journal, epoch, end, config, stop);
  }
  const double fall =
      live_drawdown(journal, end - (is_defined(band) ? band_length : config.window), end);
  judge(GuardKind::drawdown, guards.drawdown, fall, band,
        fmt::format("the live drawdown of {:.2f}% is beyond the {:.2f}% that {:g}% of Monte Carlo "
                    "paths stay within",
                    100 * fall, 100 * band, 100 * guards.band));
  return all;
}

}  // namespace lockstep
