// Tests each risk limit, in paper and in live trading alike.
#include "daemon/live/live_fixture.hpp"
#include "support/trader_harness.hpp"

namespace lockstep::test {
namespace {

/// A daemon under the given limits, with no fees, 1000 in cash and a stake of 500, at a price of
/// 100.
class Limited {
 public:
  explicit Limited(const RiskLimits& limits) : is_live_(GENERATE(false, true)) {
    live_.stage = {.terms = {.cash = 1000, .stake = 500, .maker_fee = 0, .taker_fee = 0},
                   .limits = limits};
    live_.stage.account.maker_fee = live_.stage.account.taker_fee = Decimal();
    live_.begin();
    restart();
  }

  void restart() {
    if (is_live_) {
      live_.restart();
      return;
    }
    Settings settings = live_.world->settings();
    settings.mode = Mode::paper;
    harness_.reset();
    harness_.emplace(scratch_ / "state", settings, nullptr, nullptr, live_.stage.limits);
  }

  /// The candle closes at `close`, and the next quote, `seconds` later, asks `ask`.
  void signal(const Cue& cue, double close = 100, double ask = 100, Millis seconds = 0) {
    const double bid = (Decimal::from(ask) - Decimal::from(0.01)).to_double();
    if (is_live_) {
      live_.quote(close);
      live_.world->close({cue});
      live_.world->wait(100 * seconds);
      live_.quote(bid);
      return;
    }
    const Millis time = hour(bars_++);
    harness_->trader().on_bar({time, {cue.as_candle(time, close)}});
    harness_->trader().on_quote({0, bid, ask, hour(bars_), seconds * millis_per_second});
    harness_->trader().flush();
  }

  void resume() {
    const Instruction instruction{Instruction::Kind::resume};
    is_live_ ? live_.world->instruct(instruction) : harness_->trader().instruct(instruction);
  }
  const Engine& engine() { return is_live_ ? live_.world->engine() : harness_->trader().engine(); }
  std::string held() {
    const auto& position = engine().state().pairs[0].position;
    return position ? position->quantity().text() : "0";
  }

 private:
  bool is_live_;
  Live live_;
  Scratch scratch_;
  std::optional<TraderHarness> harness_;
  Millis bars_ = 0;
};

}  // namespace

TEST_CASE("entries are cut down to the largest order and position") {
  Limited harness({.max_order = 300, .max_position = 450});
  harness.signal({.enter = true});
  CHECK(harness.held() == "3");
  harness.signal({.add = true});
  harness.signal({.add = true});
  CHECK(harness.held() == "4.5");
}

TEST_CASE("a day's loss stops entries until midnight, and never an exit") {
  Limited harness({.max_daily_loss = 0.05});
  harness.signal({.enter = true});
  harness.signal({}, 90.5, 90.5);
  CHECK(harness.engine().entry_blocks().empty());
  harness.signal({}, 89, 89);
  harness.restart();
  harness.signal({.exit = true});
  for (int candle = 4; candle < 23; ++candle) harness.signal({.enter = true});
  CHECK(harness.held() == "0");
  harness.signal({.enter = true});
  CHECK(harness.held() == "5");
}

TEST_CASE("a drawdown from the peak pauses the daemon until it is resumed") {
  Limited harness({.max_drawdown = 0.1});
  harness.signal({.enter = true});
  harness.signal({}, 200, 200);
  harness.restart();
  harness.signal({}, 171, 171);
  CHECK(harness.engine().entry_blocks().empty());
  harness.signal({.exit = true}, 169, 169);
  harness.restart();
  harness.signal({.enter = true});
  CHECK(harness.held() == "0");
  CHECK_THAT(harness.engine().entry_blocks().at(0), has("peak of 1500 to 1345"));
  harness.resume();
  harness.signal({.enter = true});
  CHECK(harness.held() == "5");
}

TEST_CASE("an entry is skipped outside the price band, and on a stale signal") {
  Limited harness({.price_band = 0.02, .max_signal_age = 20 * millis_per_second});
  harness.signal({.enter = true}, 100, 102.5);
  harness.signal({.enter = true}, 100, 97.5);
  harness.signal({.enter = true}, 100, 100, 21);
  CHECK(harness.held() == "0");
  harness.signal({.enter = true}, 101.5, 100, 19);
  CHECK(harness.held() == "5");
}

TEST_CASE("every order counts toward the order rate, which holds back entries alone") {
  Limited harness({.max_orders_a_minute = 2});
  harness.signal({.enter = true, .stop = 90, .target = 110});
  CHECK(harness.engine().protection(0) == Protection::resting);
  harness.signal({.add = true, .stop = 91, .target = 110}, 100, 100, 5);
  CHECK(harness.held() == "5");
  harness.signal({.add = true, .stop = 91, .target = 110});
  // A real order leaves room for slippage.
  CHECK_THAT(harness.held(), Catch::Matchers::Equals("10") || Catch::Matchers::Equals("9.95"));
}

}  // namespace lockstep::test
