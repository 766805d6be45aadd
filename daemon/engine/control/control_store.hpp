#pragma once

#include <cstdint>

#include "daemon/engine/control/controls.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/outbox.hpp"

namespace lockstep::engine {

/// How far the daemon is on its way to stopping.
enum class Draining : std::uint8_t { no, to_come_back, for_good };

inline constexpr const char* journal_is_full = "the journal's disk is full";

/// Keeps the Controls and journals each change to them. It also keeps the two halts that last only
/// as long as the process: a full journal, and draining.
class ControlStore {
 public:
  ControlStore(Controls& controls, Outbox& outbox, const Markets& markets)
      : outbox_(outbox), markets_(markets), controls_(controls) {}

  const Controls& get() const { return controls_; }
  bool allows(int pair) const { return controls_.allows(markets_.name(pair)); }
  bool is_blocked(int pair) const { return controls_.blocked_pairs.contains(markets_.name(pair)); }
  /// The quantity of a sale by hand that has been accepted and not yet booked, or 0.
  Decimal sold_by_hand(int pair) const;
  /// How much of the position may have been sold outside the daemon.
  Decimal doubted_coins(int pair) const;
  bool journal_has_room() const { return journal_has_room_; }
  Draining draining() const { return draining_; }

  /// A change that may forbid entries must go through Halts, which also withdraws them.
  void set(const Controls& controls);
  void set_journal_room(bool has_room) { journal_has_room_ = has_room; }
  void set_draining(Draining draining) { draining_ = draining; }

 private:
  Outbox& outbox_;
  const Markets& markets_;

  Controls& controls_;
  bool journal_has_room_ = true;
  Draining draining_ = Draining::no;
};

}  // namespace lockstep::engine
