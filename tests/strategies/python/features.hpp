// The class Asks of features.py, written by hand.
#include "strategy/strategy.hpp"
using namespace lockstep;

struct Asks {
  static constexpr const char* name = "asks";
  static constexpr std::array params{float_param("level", 45, 0, 100)};
  static constexpr auto tags = tag_names("deep", "dip", "top", "profit", "late");
  Rsi<double> rsi{5};
  TrailingStop<double> trail{0.004, 0.0};
  double level;

  Asks(Setup<double>&, double its_level) : level(its_level) {}

  double warmup() const { return rsi.warmup(); }

  void on_candle(const Context& candle, const Position<double>& position,
                 LongShortOrders<double>& orders) {
    const double strength = rsi(candle.close);
    const bool busy = candle.volume > 500;
    if (strength < level - 15) {
      orders.enter_long(true, strength < 20 ? tags["deep"] : tags["dip"]);
      if (busy) {
        orders.limit(candle.close * 0.999, 2);
        orders.size(0.3);
      } else {
        orders.stake(700);
      }
    } else if (strength > 75) {
      orders.enter_short(true, tags["top"]);
      orders.risk(0.002);
    }
    orders.exit(orders.profit_at(candle.close) > 0.006, tags["profit"]);
    const bool is_stopped = position.is_short() || strength > 75;
    if (is_stopped) {
      orders.stop_loss(0.01);
    } else if (busy) {
      orders.take_profit(0.008);
    } else {
      orders.exit(position.minutes_held() >= 180, tags["late"]);
    }
    trail(candle, orders, !is_stopped && busy);
  }
};

LOCKSTEP_STRATEGY(Asks);
