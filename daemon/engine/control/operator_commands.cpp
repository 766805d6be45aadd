#include "daemon/engine/control/operator_commands.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace lockstep::engine {
namespace {

int pair_named(const Settings& settings, const std::string& name) {
  const auto found = std::ranges::find(settings.pairs, upper_case(name), upper_case);
  if (found == settings.pairs.end()) {
    throw InputError("{} is not traded here; {}", excerpt(name), suggest(name, settings.pairs));
  }
  return static_cast<int>(found - settings.pairs.begin());
}

}  // namespace

std::string OperatorCommands::carry_out(const Instruction& instruction) {
  using Kind = Instruction::Kind;
  if (instruction.kind == Kind::resume) return resume();
  if (instruction.kind == Kind::pause || instruction.kind == Kind::flatten) {
    return pause(instruction);
  }
  const int pair = pair_named(settings_, instruction.pair);
  const std::string& name = markets_.name(pair);
  if (instruction.kind == Kind::accept_sale) return accept_sale(pair, instruction);
  if (instruction.kind != Kind::close) return set_blocked(name, instruction.kind == Kind::block);
  if (!close_position(pair)) throw InputError("{} has no position", name);
  if (!markets_[pair].listing.trades()) return name + " will be closed once it trades again";
  if (markets_[pair].is_closed) return name + " will be closed once its market opens";
  return fmt::format("closing {} at market{}", name, exit_caveat());
}

std::string OperatorCommands::resume() {
  Controls controls = controls_.get();
  const bool had_doubts = !controls.doubted_coins.empty();
  controls.paused.clear();
  controls.by_guard = false;
  controls.other_daemon.clear();
  controls.doubted_coins.clear();
  // Only a limit that was broken is measured afresh.
  if (std::exchange(controls.by_drawdown, false)) controls.peak_equity = 0;
  if (std::exchange(controls.day_halted, false)) controls.day_equity = 0;
  const std::string done = controls == controls_.get() ? "it was not paused" : "resumed";
  halts_.set_controls(controls);
  reconciler_.update_differences();
  for (int pair = 0; had_doubts && pair < markets_.count(); ++pair) converger_.converge(pair);
  const std::vector<std::string> blocks = gate_.blocks();
  return blocks.empty() ? done : done + ", but entries still wait, because " + blocks.front();
}

std::string OperatorCommands::pause(const Instruction& instruction) {
  Controls controls = controls_.get();
  if (controls.paused.empty()) {
    controls.by_guard = !instruction.guard.empty();
    controls.paused = controls.by_guard ? instruction.guard : "an operator asked for it";
  }
  halts_.set_controls(controls);
  if (instruction.kind != Instruction::Kind::flatten)
    return "paused; open positions are still managed";
  int closing = 0;
  for (int pair = 0; pair < markets_.count(); ++pair) closing += close_position(pair) ? 1 : 0;
  if (closing == 0) return "paused; there is no position to close";
  return fmt::format("paused, and closing {} position{} at market{}", closing,
                     closing == 1 ? "" : "s", exit_caveat());
}

std::string OperatorCommands::set_blocked(const std::string& pair, bool blocked) {
  Controls controls = controls_.get();
  if (blocked) {
    controls.blocked_pairs.insert(pair);
  } else if (controls.blocked_pairs.erase(pair) == 0) {
    return pair + " was not blocked";
  }
  halts_.set_controls(controls);
  return pair + (blocked ? " is blocked; a position in it is still managed" : " is unblocked");
}

std::string OperatorCommands::accept_sale(int pair, const Instruction& instruction) {
  const std::string sale = hand_sales_.accept(pair, instruction);
  refusals_.allow_retry(pair);
  markets_.set_catching_up(pair, false);
  converger_.converge(pair);
  return controls_.sold_by_hand(pair).is_zero()
             ? "booked " + sale
             : sale + " will be booked once its stop and target are cancelled";
}

/// Returns false when there is neither a position nor an order that could become one.
bool OperatorCommands::close_position(int pair) {
  if (!portfolio_.position(pair) && orders_.working(pair, OrderRole::entry) == nullptr)
    return false;
  Plan plan = plans_[pair];
  const DenialReason closed{Cause::operator_action, "an operator closed the position"};
  plans_.note_stopped_entry(pair, closed);
  if (plan.entry.side != 0 && !plan.entry.placed) entries_.skip(pair, plan, closed);
  plan.drop_entry();
  plan.leave_whole(operators_tag);
  plans_.set(pair, plan);
  refusals_.allow_retry(pair);
  // A real venue can sell with no market data.
  if (broker_.keeps_account) markets_.set_catching_up(pair, false);
  converger_.converge(pair);
  return true;
}

std::string OperatorCommands::exit_caveat() const {
  if (!controls_.get().doubted_coins.empty())
    return ", but for coins that may have been sold already";
  if (markets_.any_closed()) return ", where the market is open and else once it opens";
  return sync_.trouble().empty() ? "" : ", though " + sync_.trouble();
}

}  // namespace lockstep::engine
