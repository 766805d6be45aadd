#pragma once

#include <span>

#include "kernels/model/job.hpp"

namespace lockstep::bench {

/// `ema_cross` on one pair, written for speed with no lanes and no library. It is a fairer baseline
/// for SIMD than a scalar build of code that was shaped for SIMD. It does less than the real loop:
/// no slots, steps or trade statistics. `params` needs fast <= slow, and a stop and a target above
/// 0.
Summary plain_loop(std::span<const Candle> candles, std::span<const double> params,
                   const AccountSettings& terms);

}  // namespace lockstep::bench
