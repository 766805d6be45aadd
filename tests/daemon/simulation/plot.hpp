// What a seed decides before its life begins.
#pragma once

#include "daemon/simulation/life.hpp"
#include "daemon/simulation/stage.hpp"

namespace lockstep::test {

/// What kind of life a seed has.
struct Plot {
  /// The venue and the network make no trouble, and the daemon never crashes.
  bool is_calm = false;
  bool is_mindful = false;  ///< The daemon trades mindful.hpp, and otherwise obedient.hpp.
  double acts = 0;          ///< The chance of an operator's act in a candle.
  bool has_gaps = false;    ///< The journal may be put back, lost, or for a while not written.
  bool has_second_daemon = false;

  static Plot of(const LifeOptions& options);
};

/// The pairs, the terms and the account of that life.
Stage random_stage(const LifeOptions& options, const Plot& plot);

}  // namespace lockstep::test
