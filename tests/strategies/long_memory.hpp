// Is long while one signal holds. Each kind of signal remembers the past in another way.
#include "strategy/strategy.hpp"

using namespace lockstep;

struct LongMemory {
  static constexpr const char* name = "long_memory";
  static constexpr std::array params{int_param("kind", 0, 0, 5), int_param("period", 200, 2, 1000)};
  enum Kind : std::uint8_t { daily_ema, volume_balance, record_high, count, parabolic, hourly_ema };

  Kind kind;
  Resample days{millis_per_day};
  Ema<double> ema;
  Obv<double> obv;
  Sar<double> sar{0.02, 0.2};
  double level = undefined;
  int seen = 0;

  LongMemory(double kind, double period) : kind(static_cast<Kind>(kind)), ema(period) {}

  double warmup() const {
    return kind == daily_ema ? days.warmup(ema.warmup(), millis_per_hour) : ema.warmup();
  }

  bool signal(const Context& candle) {
    switch (kind) {
      case daily_ema:
        for (const Candle& day : days(candle)) level = ema(day.close);
        return candle.close > level;
      case volume_balance:
        return obv(candle) > 0;
      case record_high:
        level = greater(level, candle.close);
        return candle.close > 0.9 * level;
      case count:
        return ++seen % 10 == 0;
      case parabolic:
        return sar(candle).rising;
      case hourly_ema:
        break;
    }
    return candle.close > ema(candle.close);
  }

  void on_candle(const Context& candle, const Position<double>& /*position*/,
                 Orders<double>& orders) {
    const bool holds = signal(candle);
    orders.enter_long(holds);
    orders.exit(!holds);
  }
};

LOCKSTEP_STRATEGY(LongMemory);
