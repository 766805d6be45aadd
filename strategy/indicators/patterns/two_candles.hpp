// The patterns of two candles.
#pragma once

#include "strategy/indicators/patterns/one_candle.hpp"

namespace lockstep::patterns {

struct Hammer : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return bullish(b.is_short() && b.lower > b.body && b.has_no_upper() &&
                   b.bottom <= a.low + a.near());
  }
};

struct HangingMan : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return bearish(b.is_short() && b.lower > b.body && b.has_no_upper() &&
                   b.bottom >= a.high - a.near());
  }
};

struct InvertedHammer : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return bullish(b.is_short() && b.upper > b.body && b.has_no_lower() && b.is_below(a));
  }
};

struct ShootingStar : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return bearish(b.is_short() && b.upper > b.body && b.has_no_lower() && b.is_above(a));
  }
};

/// 100 if the first body reaches past the second at both ends, and 80 if they share one.
LOCKSTEP_FN auto covering(const auto& outer, const auto& inner) {
  const auto shares = outer.top == inner.top || outer.bottom == inner.bottom;
  return select(outer.top >= inner.top && outer.bottom <= inner.bottom, select(shares, 80.0, 100.0),
                0.0);
}

struct Engulfing : Rule<2, 3> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    const auto is_larger = b.top > a.top || b.bottom < a.bottom;
    return select(a.colour != b.colour && is_larger, b.colour * covering(b, a), 0.0) + 0.0;
  }
};

struct Harami : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return select(a.is_long() && b.is_not_long(), 0.0 - a.colour * covering(a, b), 0.0);
  }
};

struct HaramiCross : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return select(a.is_long() && b.is_doji(), 0.0 - a.colour * covering(a, b), 0.0);
  }
};

struct HomingPigeon : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return bullish(a.black && b.black && a.is_long() && b.is_not_long() && b.open < a.open &&
                   b.close > a.close);
  }
};

struct DojiStar : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return signal(-a.colour, a.is_long() && b.is_doji() && b.leaps_from(a));
  }
};

struct Counterattack : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return signal(b.colour, a.colour != b.colour && a.is_long() && b.is_long() &&
                                within(b.close, a.equal(), a.close));
  }
};

struct SeparatingLines : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return select(a.colour != b.colour && within(b.open, a.equal(), a.open), BeltHold::of(b), 0.0);
  }
};

struct MatchingLow : Rule<2, 7> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return bullish(a.black && b.black && within(b.close, a.equal(), a.close));
  }
};

struct DarkCloudCover : Rule<2, 12, 50> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return bearish(a.white && a.is_long() && b.black && b.open > a.high && b.close > a.open &&
                   b.close < a.close - a.depth());
  }
};

/// A white candle that opens below a long black one.
LOCKSTEP_FN auto rebounds(const auto& a, const auto& b) {
  return a.black && a.is_long() && b.white && b.open < a.low;
}

struct OnNeck : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return bearish(rebounds(a, b) && within(b.close, a.equal(), a.low));
  }
};

struct InNeck : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return bearish(rebounds(a, b) && b.close >= a.close && b.close <= a.close + a.equal());
  }
};

struct Thrusting : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return bearish(rebounds(a, b) && b.close > a.close + a.equal() &&
                   b.close <= a.close + 0.5 * a.body);
  }
};

struct Piercing : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return bullish(rebounds(a, b) && b.is_long() && b.close < a.open &&
                   b.close > a.close + 0.5 * a.body);
  }
};

struct Kicking : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    const auto gaps =
        (a.black && b.white && b.low > a.high) || (a.white && b.black && b.high < a.low);
    return signal(b.colour,
                  gaps && a.is_long() && b.is_long() && a.has_no_shadows() && b.has_no_shadows());
  }
};

struct KickingByLength : Rule<2, 12> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b) {
    return signal(select(b.body > a.body, b.colour, a.colour), Kicking::of(a, b) != 0.0);
  }
};

}  // namespace lockstep::patterns
