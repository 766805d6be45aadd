// Does what its candles tell it, so that a test can ask for any order. The volume is a sum of the
// wishes below. The stop is the low, the target the high, and a limit entry's price the open.
#include "strategy/strategy.hpp"

using namespace lockstep;

struct Obedient {
  static constexpr const char* name = "obedient";

  static double warmup() { return 0; }

  static void on_candle(const Candle& candle, const Position<double>& /*position*/,
                        LongShortOrders<double>& orders) {
    const auto wished = [&](unsigned wish) {
      return (static_cast<unsigned>(candle.volume) & wish) != 0;
    };
    orders.enter_long(wished(1));
    orders.enter_short(wished(128));
    orders.exit(wished(2));
    orders.add(wished(4));
    orders.reduce(wished(8), 0.5);
    if (wished(16)) orders.limit(candle.open, 2);
    if (wished(32)) orders.stop_at(candle.low);
    if (wished(64)) orders.target_at(candle.high);
  }
};

LOCKSTEP_STRATEGY(Obedient);
