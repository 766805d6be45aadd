// Is long while a column, which another program writes, is positive.
#include "strategy/strategy.hpp"

using namespace lockstep;

struct Scored {
  static constexpr const char* name = "scored";
  static constexpr auto columns = column_names("score");

  double warmup() const { return 0; }

  void on_candle(const Context& candle, const Position<double>& /*position*/,
                 Orders<double>& orders) const {
    const double score = candle.column(columns["score"]);
    orders.enter_long(score > 0);
    orders.exit(score < 0);
  }
};

LOCKSTEP_STRATEGY(Scored);
