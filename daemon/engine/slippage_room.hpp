#pragma once

#include <algorithm>

#include "kernels/execution/fill_rules.hpp"

namespace lockstep {

/// Cuts a real market entry down so that the free cash still covers it at a worse price: by 1%, or
/// by twice the configured slippage. 0 if too little is left.
inline double with_room_for_slippage(double quantity, const Entry& entry, double price,
                                     const BuyingPower& means, const AccountSettings& terms,
                                     const Instrument& instrument) {
  const double worst = price * (1 + std::max(0.01, 2 * terms.slippage));
  const double most = means.free_cash / stake_for(terms, worst, false, means.rate);
  if (entry.limit > 0 || quantity <= most) return quantity;
  const double cut = instrument.lot.down(most);
  return instrument.accepts(cut, price) ? cut : 0;
}

}  // namespace lockstep
