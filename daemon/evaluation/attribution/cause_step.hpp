// Says what one cause did to a trade, in money and in words.
#pragma once

#include <optional>
#include <string>

#include "daemon/engine/causes/cause.hpp"
#include "kernels/model/trade.hpp"

namespace lockstep {

struct CauseStep {
  Cause cause = Cause::unexplained;
  double amount = 0;
  std::string text;  ///< Empty when the amount is no more than rounding.

  /// `after` is the trade with that one fact changed. `remark` is the journal's own word on it.
  static CauseStep between(Cause cause, const std::optional<Trade>& before,
                           const std::optional<Trade>& after, const std::string& remark = {});
};

}  // namespace lockstep
