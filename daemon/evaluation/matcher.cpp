#include "daemon/evaluation/matcher.hpp"

#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "backtest/names.hpp"
#include "base/json.hpp"

namespace lockstep {
namespace {

Json trade_json(const std::optional<NamedTrade>& named) {
  if (!named) return nullptr;
  const Trade& trade = named->trade;
  return {{"side", side_name(trade.side)},
          {"entry_time", format_time(trade.entry_time)},
          {"exit_time", format_time(trade.exit_time)},
          {"entry_price", trade.entry_price},
          {"exit_price", trade.exit_price},
          {"quantity", trade.quantity},
          {"fees", trade.fees},
          {"profit", trade.profit},
          {"exit_reason", name_of(trade.reason)}};
}

void count(Alignment& totals, const Match& match) {
  if (match.live) totals.live_profit += match.live->trade.profit;
  if (match.backtest) totals.backtest_profit += match.backtest->trade.profit;
  if (match.identical()) ++totals.identical;
  if (match.live && match.backtest) {
    ++totals.matched;
  } else {
    ++(match.live ? totals.live_only : totals.backtest_only);
  }
}

}  // namespace

bool Match::identical() const {
  if (!live || !backtest) return false;
  const auto facts = [](const Trade& trade) {
    return std::tuple(trade.side, trade.entry_time, trade.exit_time, trade.reason);
  };
  // An average over several fills is weighted by quantities, and the exact ledger's differ from the
  // backtest's in their last digits.
  const auto same = [&](double Trade::* price) {
    constexpr double last_digits = 1e-12;
    return std::abs(live->trade.*price - backtest->trade.*price) <=
           last_digits * live->trade.*price;
  };
  return facts(live->trade) == facts(backtest->trade) && same(&Trade::entry_price) &&
         same(&Trade::exit_price);
}

std::vector<Match> Matcher::update(const std::vector<NamedTrade>& live,
                                   const std::vector<NamedTrade>& backtest,
                                   const std::set<Signal>& open_live,
                                   const std::set<Signal>& open_backtest) {
  std::map<std::pair<Millis, std::string>, Match> by_signal;
  const auto place = [&](const std::vector<NamedTrade>& trades, auto side) {
    for (const NamedTrade& named : trades) {
      by_signal[{named.trade.signal_time, named.pair}].*side = named;
    }
  };
  place(std::exchange(waiting_live, {}), &Match::live);
  place(live, &Match::live);
  place(std::exchange(waiting_backtest, {}), &Match::backtest);
  place(backtest, &Match::backtest);

  std::vector<Match> settled;
  for (auto& [key, match] : by_signal) {
    const Signal signal{key.second, key.first};
    if (match.live && !match.backtest && open_backtest.contains(signal)) {
      waiting_live.push_back(*match.live);
    } else if (match.backtest && !match.live && open_live.contains(signal)) {
      waiting_backtest.push_back(*match.backtest);
    } else {
      count(totals, match);
      settled.push_back(std::move(match));
    }
  }
  return settled;
}

Json match_json(const Match& match) {
  const NamedTrade either = match.live.value_or(match.backtest.value_or(NamedTrade{}));
  const char* one_sided = match.live ? "live_only" : "backtest_only";
  return {{"pair", either.pair},
          {"signal_time", format_time(either.trade.signal_time)},
          {"verdict", match.live && match.backtest ? "matched" : one_sided},
          {"identical", match.identical()},
          {"trade_id", match.live ? Json(match.live->id) : Json()},
          {"live", trade_json(match.live)},
          {"backtest", trade_json(match.backtest)}};
}

Json alignment_json(const Matcher& matcher) {
  const Alignment& totals = matcher.totals;
  return {{"matched", totals.matched},
          {"identical", totals.identical},
          {"live_only", totals.live_only},
          {"backtest_only", totals.backtest_only},
          {"waiting", matcher.waiting_live.size() + matcher.waiting_backtest.size()},
          {"live_profit", totals.live_profit},
          {"backtest_profit", totals.backtest_profit},
          {"causes", {{"unexplained", totals.live_profit - totals.backtest_profit}}}};
}

}  // namespace lockstep
