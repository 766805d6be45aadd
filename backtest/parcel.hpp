// A testbed's candles and terms as bytes, for another process of the same Lockstep.
#pragma once

#include <string>
#include <string_view>

#include "backtest/search/testbed.hpp"

namespace lockstep {

std::string pack_parcel(const Testbed& testbed);

struct Parcel {
  /// Throws an InputError when this Lockstep, or its strategy, is not the sender's.
  static Parcel open(std::string_view bytes, const StrategyModule& strategy);

  Market market;
  Terms terms;
};

}  // namespace lockstep
