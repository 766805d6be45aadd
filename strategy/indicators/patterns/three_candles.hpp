// The patterns of three candles.
#pragma once

#include "strategy/indicators/patterns/shape.hpp"

namespace lockstep::patterns {

/// A long candle, one that leaps from it, and one of the other colour that closes deep in the
/// first.
LOCKSTEP_FN auto turns_at_star(const auto& a, const auto& b, const auto& c) {
  return a.is_long() && b.leaps_from(a) && c.is_long() && c.colour != a.colour &&
         c.beyond(c.close, a.close + c.colour * a.depth());
}

struct MorningStar : Rule<3, 13, 30> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return bullish(a.black && b.is_not_long() && turns_at_star(a, b, c));
  }
};

struct EveningStar : Rule<3, 13, 30> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return bearish(a.white && b.is_not_long() && turns_at_star(a, b, c));
  }
};

struct MorningDojiStar : Rule<3, 13, 30> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return bullish(a.black && b.is_doji() && turns_at_star(a, b, c));
  }
};

struct EveningDojiStar : Rule<3, 13, 30> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return bearish(a.white && b.is_doji() && turns_at_star(a, b, c));
  }
};

struct AbandonedBaby : Rule<3, 13, 30> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    const auto is_alone = b.low > greater(a.high, c.high) || b.high < lesser(a.low, c.low);
    return signal(c.colour, is_alone && b.is_doji() && turns_at_star(a, b, c));
  }
};

struct Tristar : Rule<3, 13> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    const auto are_dojis = greater(greater(a.body, b.body), c.body) <= a.tiny();
    return bullish(are_dojis && b.is_below(a) && c.bottom > b.bottom) +
           bearish(are_dojis && b.is_above(a) && c.top < b.top);
  }
};

struct ThreeInside : Rule<3, 13> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return signal(c.colour, a.is_long() && b.is_not_long() && a.holds(b.open) && a.holds(b.close) &&
                                c.colour != a.colour && c.beyond(c.close, a.open));
  }
};

struct ThreeOutside : Rule<3, 4> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return signal(b.colour, a.colour != b.colour && b.holds(a.open) && b.holds(a.close) &&
                                b.beyond(c.close, b.close));
  }
};

/// A white candle that opens in or near the body of a white one, and closes higher.
LOCKSTEP_FN auto climbs(const auto& a, const auto& b) {
  return a.white && b.white && b.close > a.close && b.open > a.open && b.open <= a.close + a.near();
}

struct ThreeWhiteSoldiers : Rule<3, 13> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return bullish(climbs(a, b) && climbs(b, c) && a.has_no_upper() && b.has_no_upper() &&
                   c.has_no_upper() && b.body > a.body - a.far() && c.body > b.body - b.far() &&
                   c.is_long());
  }
};

struct AdvanceBlock : Rule<3, 13> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    const auto second_stalls = b.body < a.body - a.far() && c.body < b.body + b.near();
    const auto third_stalls = c.body < b.body - b.far();
    const auto shadows_grow = b.upper > b.usual_shadow() || c.upper > c.usual_shadow();
    const auto fades = c.body < b.body && (c.upper > c.body || (b.body < a.body && shadows_grow));
    return bearish(climbs(a, b) && climbs(b, c) && a.is_long() && a.upper < a.usual_shadow() &&
                   (second_stalls || third_stalls || fades));
  }
};

struct Stalled : Rule<3, 13> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return bearish(climbs(a, b) && a.is_long() && b.is_long() && b.has_no_upper() && c.white &&
                   c.close > b.close && c.is_short() && c.open >= b.close - c.body - b.near());
  }
};

/// Three black candles that each close lower, and at their lows.
LOCKSTEP_FN auto are_crows(const auto& a, const auto& b, const auto& c) {
  return a.black && b.black && c.black && b.close < a.close && c.close < b.close &&
         a.has_no_lower() && b.has_no_lower() && c.has_no_lower();
}

struct IdenticalThreeCrows : Rule<3, 13> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return bearish(are_crows(a, b, c) && within(b.open, a.equal(), a.close) &&
                   within(c.open, b.equal(), b.close));
  }
};

struct TwoCrows : Rule<3, 13> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return bearish(a.white && a.is_long() && b.black && b.is_above(a) && c.black &&
                   b.holds(c.open) && a.holds(c.close));
  }
};

struct UpsideGapTwoCrows : Rule<3, 13> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return bearish(a.white && a.is_long() && b.black && b.is_not_long() && b.is_above(a) &&
                   c.black && c.open > b.open && c.close < b.close && c.close > a.close);
  }
};

struct ThreeStarsInSouth : Rule<3, 13> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    const auto first = a.black && a.is_long() && a.lower > a.body;
    const auto second = b.black && b.body < a.body && b.open > a.close && b.open <= a.high &&
                        b.low < a.close && b.low >= a.low && b.lower > b.tiny();
    return bullish(first && second && c.black && c.is_short() && c.has_no_shadows() &&
                   c.is_inside(b));
  }
};

struct UniqueThreeRiver : Rule<3, 13> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return bullish(a.black && a.is_long() && b.black && b.close > a.close && b.open <= a.open &&
                   b.low < a.low && c.white && c.is_short() && c.open > b.low);
  }
};

struct StickSandwich : Rule<3, 8> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return bullish(a.black && b.white && c.black && b.low > a.close &&
                   within(c.close, a.equal(), a.close));
  }
};

struct GapSideBySideWhite : Rule<3, 8> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    const auto are_twins =
        b.white && c.white && within(c.body, b.near(), b.body) && within(c.open, b.equal(), b.open);
    return bullish(are_twins && b.is_above(a) && c.is_above(a)) +
           bearish(are_twins && b.is_below(a) && c.is_below(a));
  }
};

struct TasukiGap : Rule<3, 8> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    const auto gap_stays =
        b.beyond(b.open, c.close) && b.beyond(c.close, select(b.white, a.top, a.bottom));
    return signal(b.colour, gap_stays && c.colour != b.colour && b.holds(c.open) &&
                                absolute(b.body - c.body) < b.near());
  }
};

struct GapThreeMethods : Rule<3, 3> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c) {
    return signal(a.colour, a.colour == b.colour && c.colour != b.colour && b.leaps_from(a) &&
                                b.holds(c.open) && a.holds(c.close));
  }
};

}  // namespace lockstep::patterns
