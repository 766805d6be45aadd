#pragma once

#include "daemon/simulation/rehearsal.hpp"

namespace lockstep::test {

/// Does to the daemon what people do in daily operation. None of it should change a position.
class Operator {
 public:
  /// The stage's last pair is spare: it never has a signal, and comes and goes.
  Operator(Rehearsal& world, std::uint32_t seed) : world_(world), dice_(seed) {}

  bool may_replace_journal = false;
  bool may_cancel_entries = true;

  /// Time passes, and the daemon is running at the end unless it has crashed.
  void act();

  bool has_replaced_journal() const { return has_replaced_journal_; }
  bool has_lost_journal() const { return has_lost_journal_; }
  /// What the operator has done, and what it found wrong.
  std::vector<std::string> acts;
  std::vector<std::string> faults;

 private:
  void note(const std::string& act);
  void restart(const std::function<void(Settings&)>& change);
  void change_terms();
  void toggle_spare_pair();
  void terminate();
  void back_up();
  void replace_journal(bool from_backup);
  bool has_resting_entry();

  Rehearsal& world_;
  Dice dice_;
  std::optional<TemporaryFolder> backup_;
  bool has_replaced_journal_ = false;
  bool has_lost_journal_ = false;
};

}  // namespace lockstep::test
