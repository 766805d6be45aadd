// On the grid of UTC, OANDA's week begins with a daily candle of two hours.
#include "daemon/epochs/warm_up.hpp"
#include "exchange/download.hpp"
#include "exchange/venues/oanda/trade_ledger.hpp"
#include "support/markets.hpp"
#include "support/recording.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {
namespace {

constexpr Millis day_of_year(Millis count) { return hour(24 * count); }

/// Days 0, 7 and 14 are Mondays. A day's prices tell which day it is.
Candle plain_day(Millis day) {
  const auto price = static_cast<double>(100 + 10 * day);
  return {day_of_year(day), price, price + 2, price - 2, price + 1, 1};
}

/// The days as the venue has them. The second Monday is a holiday, and the last Sunday has no
/// Monday yet.
std::vector<Candle> days_with_sundays() {
  std::vector<Candle> candles;
  for (const Millis day : {3, 4, 6, 7, 8, 11, 13, 15, 18, 20}) candles.push_back(plain_day(day));
  return candles;
}

std::vector<Candle> days_as_traded() {
  return {plain_day(3),  plain_day(4),  {day_of_year(7), 160, 172, 158, 171, 2},
          plain_day(8),  plain_day(11), {day_of_year(14), 230, 232, 228, 231, 1},
          plain_day(15), plain_day(18)};
}

Background<Simulator> daily_oanda(std::size_t history) {
  std::vector<Candle> candles = days_with_sundays();
  candles.push_back(plain_day(21));
  return Background<Simulator>(Market({{"AB/USD", candles}}, millis_per_day), millis_per_day,
                               SimulatorOptions{.venue = "oanda", .history = history});
}

}  // namespace

TEST_CASE("OANDA's Sunday is part of Monday's candle in the live feed") {
  // From the start, from Sunday evening and from Monday.
  const std::size_t history = GENERATE(0, 2, 3);
  const auto simulator = daily_oanda(history);
  Recording recording(config_for(simulator));
  recording.run(day_of_year(3));
  std::vector<Candle> expected = days_as_traded();
  expected.push_back({day_of_year(21), 300, 312, 298, 311, 2});
  CHECK(recording.candles(0) == expected);
  const auto on_sunday = std::ranges::find_if(
      recording.quotes, [](const Quote& quote) { return quote.bid > 295 && quote.bid < 305; });
  REQUIRE(on_sunday != recording.quotes.end());
  CHECK((on_sunday->candle == day_of_year(21) && on_sunday->into_candle == 0));
}

TEST_CASE("OANDA's Sunday is part of Monday's candle in history, whatever the store held") {
  const auto simulator = daily_oanda(10);
  const Scratch scratch;
  const Store store(scratch / "store");
  Config config;
  config.venue = config_for(simulator);
  config.store = store.folder();
  config.store_source = "oanda";
  if (GENERATE(false, true)) {
    Reading reading{"an earlier version's download"};
    store.add("oanda", {"AB/USD", millis_per_day, days_with_sundays()}, reading);
  }

  // The venue keeps a connection on the driver's loop, which must outlive it.
  Driver driver;
  Recording recording(config.venue);
  CHECK(driver.await(warm_up_candles(&config, &recording.feed, 0,
                                     {day_of_year(3), day_of_year(21)})) == days_as_traded());
  CHECK(driver.await(recording.venue->candles(0, day_of_year(7), day_of_year(8))) ==
        std::vector{days_as_traded()[2]});

  download(store, {.venue = config.venue,
                   .source = "oanda",
                   .from = day_of_year(3),
                   .on_progress = [](double /*share*/, const std::string& /*what*/) {}});
  CHECK(SeriesFile(store.file_of("oanda", "AB/USD", millis_per_day)).read() == days_as_traded());
}

TEST_CASE("a fill at OANDA on Sunday evening belongs to Monday's candle") {
  oanda::TradeLedger ledger({.pairs = {"AB/USD"}, .timeframe = millis_per_day}, {});
  ledger.orders[1] = {.ticket = {1, "ours", 0, OrderRole::entry, Decimal::from(1)}, .venue_id = 5};
  ledger.read({{.id = 6,
                .kind = oanda::Transaction::Kind::fill,
                .time = day_of_year(7) - millis_per_hour,
                .order = 5,
                .opened = {{6, "AB_USD", Decimal::from(1)}}}});
  CHECK(std::get<Fill>(ledger.take_batch().entries.back()).time == day_of_year(7));
}

}  // namespace lockstep::test
