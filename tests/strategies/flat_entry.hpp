// Enters on a volume of 1, but asks only while it is flat, and exits on a volume of 2.
#include "strategy/strategy.hpp"

using namespace lockstep;

struct FlatEntry {
  static constexpr const char* name = "flat_entry";

  static double warmup() { return 0; }

  static void on_candle(const Candle& candle, const Position<double>& position,
                        Orders<double>& orders) {
    orders.enter_long(candle.volume == 1 && !position.is_open());
    orders.exit(candle.volume == 2);
  }
};

LOCKSTEP_STRATEGY(FlatEntry);
