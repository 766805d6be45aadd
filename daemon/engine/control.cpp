// The part of the engine that obeys operators and risk limits.
#include <algorithm>
#include <utility>

#include "daemon/engine/engine.hpp"

namespace lockstep {
namespace {

using Kind = Instruction::Kind;

int pair_named(const Settings& settings, const std::string& name) {
  const auto found = std::ranges::find(settings.pairs, upper_case(name), upper_case);
  if (found == settings.pairs.end()) {
    throw InputError("{} is not traded here; {}", excerpt(name), suggest(name, settings.pairs));
  }
  return static_cast<int>(found - settings.pairs.begin());
}

}  // namespace

Actions Engine::on_instruction(const Instruction& instruction) {
  std::string done = carry_out(instruction);
  actions_.records.insert(actions_.records.begin(),
                          Notice{instruction.guard.empty() ? "operator" : "risk", std::move(done)});
  return std::exchange(actions_, {});
}

std::string Engine::carry_out(const Instruction& instruction) {
  if (instruction.kind == Kind::resume) return resume();
  if (instruction.kind == Kind::pause || instruction.kind == Kind::flatten) {
    return pause(instruction);
  }
  const int pair = pair_named(settings_, instruction.pair);
  const std::string& name = settings_.pairs[pair];
  if (instruction.kind == Kind::accept_sale) return accept_sale(pair, instruction);
  if (instruction.kind != Kind::close) return set_blocked(name, instruction.kind == Kind::block);
  if (!close_position(pair)) throw InputError("{} has no position", name);
  if (!working_[pair].listing.trades()) return name + " will be closed once it trades again";
  if (working_[pair].is_closed) return name + " will be closed once its market opens";
  return fmt::format("closing {} at market{}", name, exit_caveat());
}

std::string Engine::resume() {
  Controls controls = state_.controls;
  // Only a limit that was broken is measured afresh.
  controls.paused.clear();
  controls.by_guard = false;
  controls.other_daemon.clear();
  controls.doubted_coins.clear();
  if (std::exchange(controls.by_drawdown, false)) controls.peak_equity = 0;
  if (std::exchange(controls.day_halted, false)) controls.day_equity = 0;
  const std::string done = controls == state_.controls ? "it was not paused" : "resumed";
  const bool had_doubts = !state_.controls.doubted_coins.empty();
  set_controls(controls);
  update_differences();
  for (int pair = 0; had_doubts && pair < pair_count(); ++pair) converge(pair);
  const std::vector<std::string> blocks = entry_blocks();
  return blocks.empty() ? done : done + ", but entries still wait, because " + blocks.front();
}

std::string Engine::pause(const Instruction& instruction) {
  Controls controls = state_.controls;
  if (controls.paused.empty()) {
    controls.by_guard = !instruction.guard.empty();
    controls.paused = controls.by_guard ? instruction.guard : "an operator asked for it";
  }
  set_controls(controls);
  if (instruction.kind != Kind::flatten) return "paused; open positions are still managed";
  int closing = 0;
  for (int pair = 0; pair < pair_count(); ++pair) closing += close_position(pair) ? 1 : 0;
  if (closing == 0) return "paused; there is no position to close";
  return fmt::format("paused, and closing {} position{} at market{}", closing,
                     closing == 1 ? "" : "s", exit_caveat());
}

std::string Engine::set_blocked(const std::string& pair, bool blocked) {
  Controls controls = state_.controls;
  if (blocked) {
    controls.blocked_pairs.insert(pair);
  } else if (controls.blocked_pairs.erase(pair) == 0) {
    return pair + " was not blocked";
  }
  set_controls(controls);
  return pair + (blocked ? " is blocked; a position in it is still managed" : " is unblocked");
}

std::string Engine::exit_caveat() const {
  if (!state_.controls.doubted_coins.empty())
    return ", but for coins that may have been sold already";
  if (std::ranges::any_of(working_, &Working::is_closed))
    return ", where the market is open and else once it opens";
  return trouble_.empty() ? "" : ", though " + trouble_;
}

/// False when there is neither a position nor an order that could become one.
bool Engine::close_position(int pair) {
  Working& working = working_[pair];
  if (!state_.pairs[pair].holding && working[OrderRole::entry] == nullptr) return false;
  Plan plan = state_.pairs[pair].plan;
  const DenialReason closed{Cause::operator_action, "an operator closed the position"};
  note_stopped_entry(pair, closed);
  if (plan.entry.side != 0 && !plan.entry.placed) skip_entry(pair, plan, closed);
  plan.drop_entry();
  plan.leave_whole(operators_tag);
  set_plan(pair, plan);
  forgive(pair);
  // A real venue can sell with no market data.
  if (is_live()) working.catching_up = false;
  converge(pair);
  return true;
}

Actions Engine::on_journal_room(bool has_room) {
  journal_has_room_ = has_room;
  note("journal",
       has_room ? "the journal has room again"
                : fmt::format("entries are blocked, because {}", short_of_room),
       !has_room);
  for (int pair = 0; pair < pair_count(); ++pair) {
    if (has_room) forgive(pair);
    if (!has_room) withdraw_entry(pair);
    converge(pair);
  }
  return std::exchange(actions_, {});
}

void Engine::review_risk(Millis now) {
  if (!risk_.follows_equity(state_.controls)) return;
  Controls controls = state_.controls;
  std::string broken = risk_.review(controls, now, cash_ + state_.other_value(settings_));
  if (!broken.empty()) note("risk", std::move(broken), true);
  set_controls(controls);
}

/// Withdraws the entries that the new controls do not allow.
void Engine::set_controls(const Controls& controls) {
  const Controls before = std::exchange(state_.controls, controls);
  if (before == controls) return;
  actions_.records.emplace_back(ControlsChanged{controls});
  for (int pair = 0; pair < pair_count(); ++pair) {
    const std::string& name = settings_.pairs[pair];
    if (controls.allows(name) || !before.allows(name)) continue;
    note_stopped_entry(pair, controls.blocked_pairs.contains(name)
                                 ? DenialReason{Cause::operator_action, "the pair is blocked"}
                                 : objection_of_blocks({}));
    withdraw_entry(pair);
    converge(pair);
  }
}

}  // namespace lockstep
