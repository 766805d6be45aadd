// Is always in the market, on the side that its parameter chooses.
#include "strategy/strategy.hpp"

using namespace lockstep;

template <class Real>
struct OneSided {
  static constexpr const char* name = "one_sided";
  static constexpr std::array params{int_param("is_short", 0, 0, 1)};

  Real is_short;

  LOCKSTEP_FN explicit OneSided(const Real& goes_short) : is_short(goes_short) {}

  LOCKSTEP_FN Real warmup() const { return 0.0; }

  LOCKSTEP_FN void on_candle(const Context& /*candle*/, const Position<Real>& /*position*/,
                             LongShortOrders<Real>& orders) const {
    orders.enter_long(is_short < 0.5);
    orders.enter_short(is_short > 0.5);
  }
};

LOCKSTEP_STRATEGY(OneSided);
