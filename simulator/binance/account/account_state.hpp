#pragma once

#include "simulator/binance/account/key_check.hpp"
#include "simulator/binance/account/rate_limiter.hpp"
#include "simulator/binance/matching/history.hpp"
#include "simulator/binance/matching/matching_engine.hpp"

namespace lockstep::sim::binance {

/// The state of an account that REST and the WebSocket API share.
struct AccountState {
  AccountState(AccountOptions settings, const std::vector<std::string>& pairs,
               std::function<Millis()> clock)
      : options(std::move(settings)),
        wall_clock(std::move(clock)),
        dice(options.seed),
        keys(options.api_key, options.api_secret),
        limiter(options.weight_limit, options.order_limit),
        engine(options, pairs, dice),
        history(pairs.size()) {}

  /// What timestamps are compared with.
  Millis server_time() const { return wall_clock() + skew; }

  AccountOptions options;
  std::function<Millis()> wall_clock;
  Millis skew = 0;
  double speed = 0;
  FaultDice dice;
  KeyCheck keys;
  RateLimiter limiter;
  MatchingEngine engine;
  History history;
};

}  // namespace lockstep::sim::binance
