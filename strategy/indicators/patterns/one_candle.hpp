// The patterns of one candle.
#pragma once

#include "strategy/indicators/patterns/shape.hpp"

namespace lockstep::patterns {

struct Doji : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) { return bullish(a.is_doji()); }
};

struct DragonflyDoji : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) {
    return bullish(a.is_doji() && a.has_no_upper() && a.lower > a.tiny());
  }
};

struct GravestoneDoji : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) {
    return bullish(a.is_doji() && a.has_no_lower() && a.upper > a.tiny());
  }
};

struct LongLeggedDoji : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) {
    return bullish(a.is_doji() && greater(a.upper, a.lower) > a.body);
  }
};

struct RickshawMan : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) {
    const auto middle = a.low + 0.5 * (a.high - a.low);
    return bullish(a.is_doji() && lesser(a.upper, a.lower) > a.body &&
                   a.bottom <= middle + a.near() && a.top >= middle - a.near());
  }
};

struct Takuri : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) {
    return bullish(a.is_doji() && a.has_no_upper() && a.lower > 2.0 * a.body);
  }
};

struct HighWave : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) {
    return signal(a.colour, a.is_short() && lesser(a.upper, a.lower) > 2.0 * a.body);
  }
};

struct SpinningTop : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) {
    return signal(a.colour, a.is_short() && lesser(a.upper, a.lower) > a.body);
  }
};

struct LongLine : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) {
    return signal(a.colour, a.is_long() && a.has_short_shadows());
  }
};

struct ShortLine : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) {
    return signal(a.colour, a.is_short() && a.has_short_shadows());
  }
};

struct Marubozu : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) {
    return signal(a.colour, a.is_long() && a.has_no_shadows());
  }
};

struct ClosingMarubozu : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) {
    return signal(a.colour, a.is_long() && select(a.white, a.upper, a.lower) < a.tiny());
  }
};

struct BeltHold : Rule<1, 11> {
  LOCKSTEP_FN static auto of(const auto& a) {
    return signal(a.colour, a.is_long() && select(a.white, a.lower, a.upper) < a.tiny());
  }
};

}  // namespace lockstep::patterns
