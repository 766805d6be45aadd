#include <cmath>

#include "backtest/adapt/warm_up_search.hpp"
#include "backtest/market/inputs.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"

namespace lockstep::test {
namespace {

enum MemoryKind : std::uint8_t { of_days, of_volume, of_record, of_count, of_sar, of_hours };

StrategyChoice long_memory(MemoryKind kind, double period = 200) {
  StrategyChoice choice =
      StrategyChoice::named(LOCKSTEP_SOURCE "/tests/strategies/long_memory.hpp");
  choice.params = {static_cast<double>(kind), period};
  return choice;
}

/// The result is counted in candles.
Millis warm_up_found(const StrategyChoice& strategy, const Market& market) {
  const History history{hour(0), millis_per_hour, [&](Millis from, Millis to) {
                          return rows_of(market, market.row_from(from), market.row_from(to));
                        }};
  return find_warmup(strategy, {}, history, hour(static_cast<Millis>(market.rows()))) /
         millis_per_hour;
}

}  // namespace

TEST_CASE("an average's warm-up is as long as its weights take to fade to nine digits") {
  const Market market({walking_series(1, 40'000, {})}, millis_per_hour);
  const double period = GENERATE(150, 400, 1000);
  const double needed = std::log(1e-9) / std::log(1 - 2 / (period + 1));
  const auto found = static_cast<double>(warm_up_found(long_memory(of_hours, period), market));
  CHECK(found >= needed);
  CHECK(found < 2.2 * needed);
}

TEST_CASE("what never forgets is given all the history, and what does is not") {
  const Market market({walking_series(GENERATE(1U, 2U, 3U), 20'000, {.drift = 0.001})},
                      millis_per_hour);
  for (const MemoryKind kind : {of_volume, of_record, of_count}) {
    CAPTURE(kind);
    CHECK(warm_up_found(long_memory(kind), market) == 20'000);
  }
  CHECK(warm_up_found(long_memory(of_sar), market) == 1000);
  for (const StrategyModule& bundled : bundled_strategies()) {
    CAPTURE(bundled.name);
    CHECK(warm_up_found(StrategyChoice::of(bundled), market) <= 4000);
  }
}

TEST_CASE("a pair with a short history does not lengthen the others' warm-up without end") {
  WarmUpSearch search({.least = 10, .limit = 1000});
  search.take({{10, Dependence::in_state}, {4, Dependence::in_decisions}});
  search.take({{20, Dependence::none}, {4, Dependence::in_decisions}});
  CHECK((search.outcome() == WarmUpSearch::Outcome::lacks_candles && search.length() == 20));
  CHECK_THAT(search.shortfall(std::vector<std::string>{"OLD/USDT", "NEW/USDT"}, "the venue"),
             has("NEW/USDT is too short: the venue has only 4 candles") && !has("OLD"));
}

}  // namespace lockstep::test
