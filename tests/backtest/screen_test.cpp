#include "backtest/market/screen.hpp"

#include <random>
#include <set>

#include "support/catch.hpp"
#include "support/scripted.hpp"

namespace lockstep::test {
namespace {

/// Makes a pair for each list of volumes, with one candle a day at a price of 1. A negative volume
/// stands for a missing candle.
Market daily(const std::vector<std::vector<double>>& volumes) {
  std::vector<Series> all;
  for (const std::vector<double>& own : volumes) {
    Series series{std::string(1, static_cast<char>('A' + all.size()))};
    for (Millis day = 0; day < std::ssize(own); ++day) {
      if (own[day] >= 0) series.candles.push_back({hour(24 * day), 1, 1, 1, 1, own[day]});
    }
    all.push_back(series);
  }
  return {all, millis_per_day};
}

std::vector<PairEligibility> eligibility(const Market& market, const PairListRules& rules,
                                         const AccountSettings& terms = {}) {
  return Screen(rules, terms, market.pairs(), market.timeframe()).follow(market);
}

/// Each day's listed pairs in the order of their turns, as in "BA".
std::vector<std::string> lists(const Market& market, const PairListRules& rules) {
  const std::vector<PairEligibility> all = eligibility(market, rules);
  const std::size_t pairs = market.pairs().size();
  std::vector<std::string> days(market.rows());
  for (std::size_t cell = 0; cell < all.size(); ++cell) {
    const int pair = all[cell].pair_at_this_turn;
    if (all[cell - cell % pairs + pair].listed) days[cell / pairs] += market.pairs()[pair];
  }
  return days;
}

using Days = std::vector<std::string>;

}  // namespace

TEST_CASE("pairs are ranked by the volume of earlier days alone") {
  const Market market = daily({{5, 5, 5, 5, 5}, {1, 20, 0, 0, 0}, {3, 3, 3, 9, 99}});
  CHECK(
      lists(market, {.order = PairOrder::volume, .top = 2, .volume_window = 2 * millis_per_day}) ==
      Days{"", "AC", "BA", "BA", "CA"});
}

TEST_CASE("a pair may enter once it is old enough") {
  CHECK(lists(daily({{1, 1, 1, 1, 1}, {-1, -1, 1, 1, 1}}), {.min_age = 2 * millis_per_day}) ==
        Days{"", "", "A", "A", "AB"});
}

TEST_CASE("a round robin gives each pair its turn") {
  const std::vector<double> steady(5, 1);
  // New Year's Day 2024 is day 19,723, which leaves 1 when divided by 3.
  CHECK(lists(daily({steady, steady, steady}), {.order = PairOrder::round_robin, .top = 1}) ==
        Days{"", "C", "A", "B", "C"});
}

TEST_CASE("a shuffle follows its seed and reaches every order") {
  const std::vector<double> steady(60, 1);
  const Market market = daily({steady, steady, steady});
  const Days days = lists(market, {.order = PairOrder::shuffle, .seed = 7});
  CHECK(std::set(days.begin(), days.end()) ==
        std::set<std::string>{"ABC", "ACB", "BAC", "BCA", "CAB", "CBA"});
  CHECK(days != lists(market, {.order = PairOrder::shuffle, .seed = 8}));
}

TEST_CASE("a pair that leaves the list cannot enter, and its open position is still managed") {
  Market market = daily({{9, 0, 0, 0, 0, 0}, {1, 5, 5, 5, 5, 5}});
  market.extras.eligibility =
      eligibility(market, {.order = PairOrder::volume, .top = 1, .volume_window = millis_per_day});
  const Run run = play_script(market, costless, [](const Close& close) {
    if (close.candle.volume == 5) return;
    close.orders.enter_long(true);
    close.orders.exit(close.is(72));
  });
  REQUIRE(run.trades.size() == 1);
  CHECK(run.trades[0].entry_time == hour(48));
  CHECK(run.trades[0].exit_time == hour(96));
}

TEST_CASE("the estimated spread finds the one that the trades were made at") {
  const double spread = GENERATE(0.002, 0.01);
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same market every time
  const auto sign = [&] { return random() % 2 == 0 ? 1.0 : -1.0; };
  Series series{"A"};
  double middle = 100;
  for (int index = 0; index < 24 * 32; ++index) {
    Candle candle{hour(index), middle, middle, middle};
    for (int trade = 0; trade < 200; ++trade) {
      middle *= 1 + 0.0001 * sign();
      candle.close = middle * (1 + sign() * spread / 2);
      candle.high = std::max(candle.high, candle.close);
      candle.low = std::min(candle.low, candle.close);
    }
    series.candles.push_back(candle);
  }
  const auto all = eligibility(Market({series}, millis_per_hour), {},
                               {.spread = 0.0001, .estimate_spread = true});
  CHECK(all.front().spread == 0.0001);
  CHECK(all.back().spread == Approx(spread).epsilon(0.1));
}

}  // namespace lockstep::test
