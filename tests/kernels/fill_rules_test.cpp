// Tests docs/fills.md rule by rule, with figures worked out on paper.
#include "support/catch.hpp"
#include "support/scripted.hpp"

namespace lockstep::test {
namespace {

// A candle's volume tells the strategy below what to ask for at its close.
constexpr double hold = 0;
constexpr double buy = 1;
constexpr double sell = 2;
constexpr double both = 3;

Candle flat(Millis index, double price, double ask = hold) {
  return {hour(index), price, price, price, price, ask};
}

Run play(std::vector<Series> series, const AccountSettings& terms,
         std::array<double, 2> levels = {}, std::size_t first = 0) {
  return play_script(
      Market(std::move(series), millis_per_hour), terms,
      [&](const Close& close) {
        const double ask = close.candle.volume;
        close.orders.enter_long(ask == buy || ask == both);
        close.orders.exit(ask == sell || ask == both);
        close.orders.protect(levels[0], levels[1]);
      },
      first);
}

}  // namespace

TEST_CASE("signals fill at the next open, with slippage and a fee on each side") {
  const AccountSettings terms{.cash = 1030.2, .maker_fee = 0, .taker_fee = 0.01, .slippage = 0.02};
  const Run run = play({{"A", {flat(0, 90, buy), flat(1, 100, sell), flat(5, 150)}}}, terms);
  REQUIRE(run.trades.size() == 1);
  const Trade& trade = run.trades[0];
  CHECK(trade.signal_time == hour(0));
  CHECK(trade.entry_time == hour(1));
  CHECK(trade.exit_time == hour(5));
  CHECK(trade.entry_price == about(102));
  CHECK(trade.quantity == about(10));
  CHECK(trade.exit_price == about(147));
  CHECK(trade.fees == about(10.2 + 14.7));
  CHECK(trade.profit == about(450 - 24.9));
  CHECK(run.summary.final_equity == about(1470 - 14.7));
}

TEST_CASE("stops and targets take the worse outcome") {
  // Bought at 100: the stop is at 75 and the target at 150. Selling at market costs 1%.
  struct Case {
    const char* what;
    Candle candle;
    double ask_before;
    ExitReason reason;
    double price;
  };
  using enum ExitReason;
  const Case given = GENERATE(
      Case{"a touch of the stop fills", {hour(2), 100, 100, 75, 90}, hold, stop, 74.25},
      Case{
          "a touch of the target does not", {hour(2), 100, 150, 90, 120}, hold, end_of_data, 118.8},
      Case{"the target fills at its price", {hour(2), 100, 151, 90, 120}, hold, target, 150},
      Case{"the stop wins a candle with both", {hour(2), 100, 160, 70, 160}, hold, stop, 74.25},
      Case{"a gap under the stop", {hour(2), 60, 160, 50, 90}, hold, stop, 59.4},
      Case{"a gap over the target", {hour(2), 200, 200, 50, 90}, hold, target, 198},
      Case{"a gap just over the target", {hour(2), 151, 151, 140, 140}, hold, target, 150},
      Case{"a signal comes before a gap", {hour(2), 60, 60, 60, 60}, sell, signal, 59.4});
  CAPTURE(given.what);
  AccountSettings terms = costless;
  terms.slippage = 0.01;
  const Series series{"A",
                      {flat(0, 99, buy), flat(1, 99, given.ask_before), given.candle},
                      {.tick = Step::of(0.05)}};
  const Run run = play({series}, terms, {0.25, 0.5});
  REQUIRE(run.trades.size() == 1);
  CHECK(run.trades[0].entry_price == 100);
  CHECK(run.trades[0].reason == given.reason);
  CHECK(run.trades[0].exit_price == given.price);
}

TEST_CASE("a target can fill on the entry's candle, and pays the maker fee") {
  AccountSettings terms = costless;
  terms.maker_fee = 0.01;
  const Run run =
      play({{"A", {flat(0, 100, buy), {hour(1), 100, 160, 100, 100}}}}, terms, {0, 0.5});
  REQUIRE(run.trades.size() == 1);
  CHECK(run.trades[0].exit_time == hour(1));
  CHECK(run.trades[0].fees == about(15));
}

TEST_CASE("an entry asked for while a position is open is ignored") {
  const Run run =
      play({{"A", {flat(0, 100, both), flat(1, 100, both), flat(2, 110), flat(3, 120)}}}, costless);
  REQUIRE(run.trades.size() == 1);
  CHECK(run.trades[0].exit_time == hour(2));
  CHECK(run.summary.final_equity == about(1100));
}

TEST_CASE("warm-up candles make no trades") {
  const Run run = play({{"A", {flat(0, 100, buy), flat(1, 100), flat(2, 200)}}}, costless, {}, 1);
  CHECK(run.trades.empty());
}

TEST_CASE("a slot freed at the open is usable at once, and one freed inside the candle is not") {
  AccountSettings terms = costless;
  terms.max_open = 1;
  const Series waiting{"A", {flat(0, 10), flat(1, 10, buy), flat(2, 10)}};

  const Run at_open =
      play({waiting, {"B", {flat(0, 100, buy), flat(1, 100, sell), flat(2, 50)}}}, terms);
  REQUIRE(at_open.trades.size() == 2);
  CHECK(at_open.trades[1].quantity == about(50));

  const Run inside =
      play({waiting, {"B", {flat(0, 100, buy), flat(1, 100), {hour(2), 100, 100, 50, 50}}}}, terms,
           {0.25, 0});
  CHECK(inside.trades.size() == 1);
  CHECK(inside.summary.skipped_entries == 1);
}

TEST_CASE("a pair with a hole is valued at its last close, and acts on its next candle") {
  const Run run = play({{"A", {flat(0, 100, buy), flat(2, 100), flat(3, 80)}},
                        {"B", {flat(0, 1), flat(1, 1), flat(4, 1), flat(5, 1)}}},
                       costless);
  REQUIRE(run.trades.size() == 1);
  CHECK(run.trades[0].entry_time == hour(2));
  CHECK(run.trades[0].exit_time == hour(3));
  CHECK(run.trades[0].quantity == about(5));
  CHECK(run.summary.max_drawdown == about(0.1));
}

TEST_CASE("a pair that ends frees its cash and slot, and one in a usual gap does not") {
  AccountSettings terms = costless;
  terms.max_open = 1;
  Series lasting{"B", {}};
  for (Millis index = 0; index < 7; ++index) lasting.candles.push_back(flat(index, 10, buy));

  const Run ended = play({{"A", {flat(0, 100, buy), flat(1, 100), flat(2, 80)}}, lasting}, terms);
  REQUIRE(ended.trades.size() == 2);
  CHECK(ended.trades[0].exit_time == hour(2));
  CHECK(ended.trades[1].entry_time == hour(3));
  CHECK(ended.trades[1].quantity == about(80));

  const Run paused = play({{"A", {flat(0, 100, buy), flat(1, 100), flat(4, 80)}}, lasting}, terms);
  CHECK(paused.trades.size() == 1);
}

TEST_CASE("stops slip by their own figure") {
  AccountSettings terms = costless;
  terms.stop_slippage = 0.02;
  const auto [candle, price] =
      GENERATE(table<Candle, double>({{{hour(2), 100, 100, 70, 100}, 73.5}, {flat(2, 50), 49}}));
  const Run run = play({{"A", {flat(0, 100, buy), flat(1, 100), candle}}}, terms, {0.25, 0});
  CHECK(run.trades.at(0).entry_price == 100);
  CHECK(run.trades.at(0).exit_price == about(price));
}

TEST_CASE("sizes round down to the lot, and entries that cannot be made are counted") {
  const std::vector<Candle> candles{flat(0, 300, buy), flat(1, 300)};
  CHECK(play({{"A", candles, {.lot = Step::of(0.1)}}}, costless).trades.at(0).quantity == 3.3);
  CHECK(play({{"A", candles, {.min_quantity = 4}}}, costless).summary.skipped_entries == 1);
  CHECK(play({{"A", candles, {.min_value = 1001}}}, costless).summary.skipped_entries == 1);

  AccountSettings terms = costless;
  terms.stake = 600;
  const Run run = play({{"A", candles}, {"B", candles}}, terms);
  CHECK(run.trades.at(0).quantity == about(2));
  CHECK(run.summary.skipped_entries == 1);
}

TEST_CASE("a step lands on the decimal, and forgives a millionth of itself") {
  const Step cent = Step::of(0.01);
  CHECK(cent.down(16541.779) == 16541.77);
  CHECK(cent.toward(1, 16541.771) == 16541.78);
  CHECK(cent.down(0.29 - 1e-9) == 0.29);
  CHECK(cent.toward(1, 0.29 + 1e-9) == 0.29);
  CHECK(cent.down(0.29 - 1e-7) == 0.28);
  CHECK(Step::of(1e-8).down(0.000006389) == 0.00000638);
  CHECK(Step::of(25).toward(1, 101.0) == 125);
  CHECK(Step::of(0).down(1.2345) == 1.2345);
}

}  // namespace lockstep::test
