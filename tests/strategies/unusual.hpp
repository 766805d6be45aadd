// Does what looks like a mistake and is none, so it must be accepted.
#include "strategy/strategy.hpp"

using namespace lockstep;

struct SmoothRsi : Rsi<double> {
  using Rsi::Rsi;
  Ema<double> average{3};

  double operator()(double input) { return average(Rsi::operator()(input)); }
};

struct Unusual {
  static constexpr const char* name = "unusual";
  static constexpr std::array params{int_param("fast", 5, 2, 50), int_param("slow", 20, 2, 50)};

  Resample four_hours{4 * millis_per_hour};
  Ema<double> of_closed;
  Hull<double> nested;
  SmoothRsi own{7};
  Wilder<double> of_constant{3};
  Wilder<double> of_either{3};
  Ema<double> of_prices{8};
  Ema<double> of_bricks{8};
  Ema<double> rebuilt{2};
  Ema<double> seeded{2};
  std::array<Ema<double>, 2> several{Ema<double>(3), Ema<double>(4)};
  double trend = undefined;

  Unusual(Setup<double>& setup, double fast, double slow) : Unusual(slow, fast, 100, setup) {}
  Unusual(double slow, double fast, double seed, Setup<double>& setup)
      : of_closed(slow), nested(setup, fast) {
    seeded(seed);
    seeded(seed);
  }

  static double warmup() { return 100; }

  double ahead(double price) const {
    Ema copy = seeded;
    return copy(price);
  }

  double feed_all(const Context& candle, bool is_open) {
    for (const Candle& closed : four_hours(candle)) trend = of_closed(closed.close);
    double sum = nested(candle.close) + own(candle.close) + of_constant(1) + seeded(candle.close);
    if (is_open) sum += of_either(candle.low);
    if (!is_open) sum += of_either(candle.high);
    for (const double price : {candle.open, candle.high, candle.low}) of_prices(price);
    for (int brick = 0; brick < 3; ++brick) of_bricks(candle.close > candle.open ? 1 : -1);
    for (Ema<double>& average : several) sum += average(candle.close);
    rebuilt = Ema<double>(2);
    rebuilt(candle.open);
    return sum + rebuilt(candle.close) + ahead(candle.close) + ahead(candle.close);
  }

  void on_candle(const Context& candle, const Position<double>& position, Orders<double>& orders) {
    const bool is_ready = is_defined(feed_all(candle, position.is_open()));
    const bool is_flat = candle.high == candle.low;
    // NOLINTBEGIN: the missing parentheses are the point
    const bool agree = candle.close > trend == candle.open > trend;
    const bool same = candle.open == candle.close == is_flat;
    const bool mixed = candle.open == trend || candle.close < trend != is_flat;
    const bool enclosed = candle.close > trend == (candle.open == trend);
    orders.enter_long(is_ready && agree && same || mixed && enclosed);
    // NOLINTEND
    orders.exit(20 < candle.close && candle.close < trend);
  }
};

LOCKSTEP_STRATEGY(Unusual);
