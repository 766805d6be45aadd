// Obeys the cues of obedient.hpp, but its stop depends on the whole life of the position: it starts
// at the low of the signal's candle, and follows every close since. One that has not seen that
// candle sets none. It also leaves a position that has lost 1.5% on its average price.
#pragma once

#include "strategy/strategy.hpp"

using namespace lockstep;

struct Mindful {
  static constexpr const char* name = "mindful";
  static constexpr std::array params{int_param("unused", 0, 0, 1000)};

  std::array<Candle, 64> seen{};
  std::size_t count = 0;

  explicit Mindful(double /*unused*/) {}

  static double warmup() { return 1; }

  double stop_of(const Position<double>& position) const {
    double signed_stop = undefined;
    for (std::size_t index = 0; index < count; ++index) {
      const Candle& candle = seen.at(index);
      if (static_cast<double>(candle.time) == position.signal_time) {
        signed_stop = position.side * candle.low;
      } else if (is_defined(signed_stop)) {
        signed_stop =
            greater(signed_stop, position.side * candle.close * (1 - position.side * 0.04));
      }
    }
    return position.side * signed_stop;
  }

  void on_candle(const Candle& candle, const Position<double>& position,
                 LongShortOrders<double>& orders) {
    seen.at(count++) = candle;
    const auto is_asked = [&](unsigned intent) {
      return (static_cast<unsigned>(candle.volume) & intent) != 0;
    };
    orders.enter_long(is_asked(1));
    orders.enter_short(is_asked(128));
    orders.exit(is_asked(2) || position.gain_at(candle.close) < -0.015);
    orders.add(is_asked(4));
    orders.reduce(is_asked(8), 0.5);
    if (is_asked(16)) orders.limit(candle.open, 2);
    if (is_asked(64)) orders.target_at(candle.high);
    orders.entry_stop().at_price(candle.low);
    orders.position_stop(stop_of(position));
  }
};
