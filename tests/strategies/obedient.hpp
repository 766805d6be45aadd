// Does what its candles tell it, so that a test can ask for any order. The volume is a sum of the
// intents below. The stop is the low, the target the high, and a limit entry's price the open.
#include "strategy/strategy.hpp"

using namespace lockstep;

struct Obedient {
  static constexpr const char* name = "obedient";

  static double warmup() { return 0; }

  static void on_candle(const Candle& candle, const Position<double>& /*position*/,
                        LongShortOrders<double>& orders) {
    const auto is_asked = [&](unsigned intent) {
      return (static_cast<unsigned>(candle.volume) & intent) != 0;
    };
    orders.enter_long(is_asked(1));
    orders.enter_short(is_asked(128));
    orders.exit(is_asked(2));
    orders.add(is_asked(4));
    orders.reduce(is_asked(8), 0.5);
    if (is_asked(16)) orders.limit(candle.open, 2);
    if (is_asked(32)) orders.stop_at(candle.low);
    if (is_asked(64)) orders.target_at(candle.high);
  }
};

LOCKSTEP_STRATEGY(Obedient);
