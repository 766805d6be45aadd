// Tests the calls that strategies translated from Python rely on, with figures worked out on paper.
#include <cmath>

#include "kernels/cpu/portable.hpp"
#include "support/catch.hpp"
#include "support/scripted.hpp"

namespace lockstep::test {
namespace {

/// Enters at the second candle's open, and makes the `calls` at every close.
Run run_with_calls(const std::vector<Prices>& prices, const Script& calls,
                   const AccountSettings& terms = costless) {
  return play_script(
      prices,
      [&](const Close& close) {
        close.orders.enter_long(close.is(0));
        calls(close);
      },
      terms);
}

}  // namespace

TEST_CASE("a stake is an amount with its fee, and a scale multiplies any stake") {
  constexpr double none = not_asked;
  const auto [stake, scale, size, fixed, spent] =
      GENERATE_COPY(table<double, double, double, double, double>({{202, none, none, 0, 202},
                                                                   {202, none, none, 50, 202},
                                                                   {5000, none, none, 0, 1000},
                                                                   {202, 1.5, none, 0, 303},
                                                                   {202, 9, none, 0, 1000},
                                                                   {202, none, 0.1, 0, 100},
                                                                   {none, 0.25, none, 0, 250},
                                                                   {none, 3, none, 50, 150},
                                                                   {none, 2, 0.1, 0, 200},
                                                                   {none, none, none, 50, 50},
                                                                   {0, none, none, 0, 0},
                                                                   {-5, none, none, 0, 0},
                                                                   {undefined, none, none, 0, 0},
                                                                   {none, 0, none, 0, 0}}));
  CAPTURE(stake, scale, size, fixed);
  const Run run = run_with_calls({{100}, {100}, {100}},
                                 [&](const Close& close) {
                                   close.orders.stake(stake);
                                   close.orders.scale(scale);
                                   close.orders.size(size);
                                   close.orders.risk(not_asked);
                                   close.orders.limit(not_asked, 1);
                                 },
                                 {.cash = 1000, .stake = fixed, .taker_fee = 0.01, .slippage = 0});
  CHECK((run.trades.empty() ? 0 : run.trades[0].quantity * 101) == about(spent));
}

TEST_CASE("an addition takes a stake and a scale of its own") {
  const Run run = run_with_calls({{100}, {100}, {50}, {50}}, [](const Close& close) {
    close.orders.add(close.is(1));
    close.orders.stake(100);
    close.orders.scale(close.is(1) ? 2 : not_asked);
  });
  CHECK(run.trades.at(0).quantity == about(1 + 4));
}

TEST_CASE("profit_at is what an exit at that price makes, after fees and slippage") {
  const double side = GENERATE(1, -1);
  std::vector<double> seen;
  const Run run = play_script({{100}, {100}, {120}, {120}},
                              [&](const Close& close) {
                                close.orders.enter_long(close.is(0) && side > 0);
                                close.orders.enter_short(close.is(0) && side < 0);
                                close.orders.exit(close.is(1));
                                seen.push_back(close.orders.profit_at(120));
                              },
                              {.cash = 1000, .taker_fee = 0.01, .slippage = 0.02});
  // A long buys at 102 and sells at 117.6. A short sells at 98 and buys back at 122.4.
  const double expected = side > 0 ? (117.6 * 0.99 - 102 * 1.01) / (102 * 1.01)
                                   : (98 * 0.99 - 122.4 * 1.01) / (98 * 1.01);
  CHECK(!is_defined(seen.at(0)));
  // One cost serves both sides, so it charges a long the fee on the slippage instead of sparing it.
  CHECK(seen.at(1) == about(side > 0 ? expected - 2 * 120 * 0.01 * 0.02 / (102 * 1.01) : expected));
  CHECK(run.trades.at(0).profit == about(1000 * expected));
}

TEST_CASE("a computed tag replaces the order's own, and a negative one is none") {
  const double tag = GENERATE(1, -1);
  const bool reduces = GENERATE(false, true);
  const Run run = play_script({{100}, {100}, {100}, {100}}, [&](const Close& close) {
    close.orders.enter_long(close.is(0), Tag{0});
    close.orders.tag_entry(tag);
    close.orders.exit(close.is(1) && !reduces, Tag{0});
    close.orders.reduce(close.is(1) && reduces, 1.0, Tag{0});
    close.orders.tag_exit(2 * tag);
    close.orders.tag_reduction(3 * tag);
  });
  CHECK(run.trades.at(0).entry_tag == (tag > 0 ? 1 : -1));
  CHECK(run.trades.at(0).exit_tag == (tag < 0 ? -1 : 2 + static_cast<int>(reduces)));
}

TEST_CASE("an exit helper sets nothing while `when` is false, and still follows the position") {
  // The high of 150 and the fall to 60 both come before the helper is turned on, at the third
  // close.
  const auto exit_of = [](const Script& helper) {
    const Trade trade =
        run_with_calls({{100}, {100, 150, 60, 140}, {140, 145, 60, 140}, {140, 145, 60, 70}},
                       helper)
            .trades.at(0);
    CHECK(trade.exit_time == hour(3));
    return trade.exit_price;
  };
  TrailingStop<double> trail(0.1);
  CHECK(exit_of([&](const Close& close) { trail(close.candle, close.orders, close.is(2)); }) ==
        about(135));
  BreakEven<double> even(0.48, 0.05);
  CHECK(exit_of([&](const Close& close) { even(close.candle, close.orders, close.is(2)); }) ==
        about(105));
  AtrStop<double> range(2);
  CHECK(exit_of([&](const Close& close) {
          range(close.is(0) ? 5 : 1, close.orders, close.is(2));
        }) == about(90));
  const RoiTable<double, 1> roi{{{0.0, 0.42}}};
  CHECK(exit_of([&](const Close& close) { roi(close.orders, close.is(2)); }) == about(142));
}

TEST_CASE("powers agree with the C library, and lanes with plain doubles") {
  CHECK(to_the_power(3.0, 4.0) == 81);
  CHECK(to_the_power(-2.0, -3.0) == -0.125);
  CHECK(to_the_power(0.0, 0.0) == 1);
  CHECK(to_the_power(0.0, 1.5) == 0);
  CHECK(!is_defined(to_the_power(-8.0, 1.0 / 3)));
  CHECK(!is_defined(to_the_power(2.0, undefined)));
  const std::array<double, PortablePack::lanes> exponents{-101, -2.5, 0, 0.5, 1.0 / 3, 7, 64, 100};
  PortablePack packed_exponents = 0.0;
  for (int index = 0; index < PortablePack::lanes; ++index)
    set_lane(packed_exponents, index, exponents[index]);
  for (const double base : {0.003, 0.97, 1.0, 1.01, 42.0, -1.5}) {
    const PortablePack powers = to_the_power(base, packed_exponents);
    for (int index = 0; index < PortablePack::lanes; ++index) {
      const double expected = std::pow(base, exponents[index]);
      CAPTURE(base, exponents[index]);
      REQUIRE(is_defined(lane(powers, index)) == is_defined(expected));
      if (!is_defined(expected)) continue;
      CHECK(lane(powers, index) == Approx(expected).epsilon(1e-12).scale(0));
      CHECK(lane(powers, index) == to_the_power(base, exponents[index]));
    }
  }
  CHECK(lane(to_the_power(packed_exponents, 2.0), 1) == 6.25);
}

// pandas gives these for resample("7h") of the same hours, with their numbers as prices.
TEST_CASE("from_first_day counts long candles from the first midnight, and keeps the first") {
  Resample seven_hours = Resample::from_first_day(7 * millis_per_hour);
  std::vector<Candle> seen;
  for (const Millis index : {9, 10, 13, 14, 20, 36, 41}) {
    const auto price = static_cast<double>(index);
    for (const Candle& closed :
         seven_hours(Context({hour(index), price, price, price, price, 1}, millis_per_hour)))
      seen.push_back(closed);
  }
  CHECK(seen == std::vector<Candle>{{hour(7), 9, 13, 9, 13, 3},
                                    {hour(14), 14, 20, 14, 20, 2},
                                    {hour(35), 36, 41, 36, 41, 2}});
}

}  // namespace lockstep::test
