#pragma once

#include <span>
#include <string>
#include <vector>

#include "daemon/engine/causes/denial_reason.hpp"
#include "daemon/engine/outbox.hpp"
#include "daemon/epochs/settings.hpp"

namespace lockstep::engine {

/// Keeps each pair's plan, and journals every change to it. Changing a plan sends nothing: the
/// Converger moves the orders toward it afterwards.
class Plans {
 public:
  /// This class writes only the `plan` of each of `pairs`.
  Plans(std::span<PairState> pairs, const Settings& settings, Outbox& outbox)
      : settings_(settings), outbox_(outbox), pairs_(pairs), unmet_(pairs.size()) {}

  const Plan& operator[](int pair) const { return pairs_[pair].plan; }
  /// The name that the plan's exit has in orders and trades.
  std::string exit_tag(int pair) const;
  /// What the strategy asked for at the latest close, and will not get.
  const Unmet& unmet(int pair) const { return unmet_[pair]; }

  void set(int pair, const Plan& plan);
  void leave_whole(int pair, int exit_tag);
  /// Drops an entry whose order has been placed. One that is still to be sized stays.
  void withdraw_entry(int pair);
  /// Journals why a placed entry ends short, for the evaluation. It does nothing without one.
  void note_stopped_entry(int pair, const DenialReason& reason);
  /// Tells the operator of each unmet intent when it begins, and not again while it lasts.
  void note_unmet(int pair, const Unmet& unmet, double stop);
  void on_position_closed(int pair);

 private:
  const Settings& settings_;
  Outbox& outbox_;

  std::span<PairState> pairs_;
  std::vector<Unmet> unmet_;
};

}  // namespace lockstep::engine
