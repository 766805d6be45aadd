// Goes only long, at market, until a candle that its seed picks. From then on it also gives one
// other kind of order. So the sets of a sweep leave the fast fills at different rows.
#include "strategy/strategy.hpp"

using namespace lockstep;

template <class Real>
struct Wayward {
  static constexpr const char* name = "wayward";
  static constexpr std::array params{
      int_param("seed", 1000, 1, 60'000), int_param("period", 8, 2, 50),
      int_param("calm_candles", 300, 0, 100'000), int_param("kind", 4, 0, 4)};

  SharedSeries<Real, Sma<Real>, &Candle::close> mean;
  SharedSeries<Real, Lowest<Real>, &Candle::low> unlisted;
  Real state;
  Real calm_left;
  Real kind;
  TrailingStop<Real> trail{0.04};
  CoolDown<Real> cool_down{120.0};

  LOCKSTEP_FN Wayward(Setup<Real>& setup, const Real& seed, const Real& period,
                      const Real& calm_candles, const Real& other_kind)
      : mean(setup, period),
        unlisted(setup, period),
        state(seed),
        calm_left(calm_candles),
        kind(other_kind) {}

  LOCKSTEP_FN Real warmup() const { return mean.warmup(); }
  LOCKSTEP_FN void list_shared(const auto& list) { list(mean); }

  /// From 0 to 1, by a Lehmer generator whose products are exact in a double.
  LOCKSTEP_FN Real draw() {
    constexpr double modulus = 2'147'483'647;
    state *= 48'271.0;
    state -= round_down(state / modulus) * modulus;
    return state / modulus;
  }

  LOCKSTEP_FN void on_candle(const Candle& candle, const Position<Real>& position,
                             Orders<Real>& orders) {
    orders.enter_long(draw() < 0.2 && candle.close > mean(candle));
    orders.exit(draw() < 0.05 || position.minutes_held() > 1200.0);
    orders.take_profit(select(position.last_profit < 0.0, Real(0.02), Real(0.05)));
    cool_down(orders);
    trail(candle, orders);

    calm_left -= 1.0;
    const Mask<Real> strays = draw() < 0.2 && calm_left < 0.0;
    orders.add(strays && kind == 1.0);
    orders.reduce(strays && kind == 2.0, 0.5);
    orders.limit(select(strays && kind == 3.0, Real(0.99 * candle.close), Real(not_asked)), 3.0);
    orders.stop_at(select(strays && kind == 4.0, Real(undefined), 0.999 * unlisted(candle)));
  }
};

LOCKSTEP_STRATEGY(Wayward);
