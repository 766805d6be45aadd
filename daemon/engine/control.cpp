// The part of the engine that obeys operators and risk limits, and says what holds entries back.
#include <algorithm>
#include <utility>

#include "daemon/engine/engine.hpp"

namespace lockstep {
namespace {

using Kind = Instruction::Kind;

constexpr const char* short_of_room =
    "the journal's disk is full; stops stay where they are until there is room";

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
  actions_.records.insert(actions_.records.begin(), Notice{"operator", std::move(done)});
  return std::exchange(actions_, {});
}

std::string Engine::carry_out(const Instruction& instruction) {
  Controls controls = state_.controls;
  if (instruction.kind == Kind::resume) {
    // Only a limit that was broken is measured afresh.
    controls.paused.clear();
    if (std::exchange(controls.by_drawdown, false)) controls.peak_equity = 0;
    if (std::exchange(controls.day_halted, false)) controls.day_equity = 0;
    set_controls(controls);
    const std::vector<std::string> blocks = entry_blocks();
    return blocks.empty() ? "resumed"
                          : "resumed, but entries still wait, because " + blocks.front();
  }
  if (instruction.kind == Kind::pause || instruction.kind == Kind::flatten) {
    if (controls.paused.empty()) controls.paused = "an operator asked for it";
    set_controls(controls);
    if (instruction.kind == Kind::pause) return "paused; open positions are still managed";
    int closing = 0;
    for (int pair = 0; pair < pair_count(); ++pair) closing += close_position(pair) ? 1 : 0;
    return fmt::format("paused, and closing {} position{} at market{}", closing,
                       closing == 1 ? "" : "s", closing == 0 ? "" : exit_caveat());
  }

  const int pair = pair_named(settings_, instruction.pair);
  const std::string& name = settings_.pairs[pair];
  if (instruction.kind == Kind::accept_sale) return accept_sale(pair, instruction);
  if (instruction.kind == Kind::close) {
    if (!close_position(pair)) throw InputError("{} has no position", name);
    if (!working_[pair].listing.trades()) return name + " will be closed once it trades again";
    return fmt::format("closing {} at market{}", name, exit_caveat());
  }
  if (instruction.kind == Kind::block) {
    controls.blocked_pairs.insert(name);
  } else {
    controls.blocked_pairs.erase(name);
  }
  set_controls(controls);
  return name + (instruction.kind == Kind::block ? " is blocked; a position in it is still managed"
                                                 : " is not blocked");
}

std::string Engine::exit_caveat() const {
  if (!journal_has_room_) return ", once the journal's disk has room";
  return trouble_.empty() ? "" : ", though " + trouble_;
}

/// False when there is neither a position nor an order that could become one.
bool Engine::close_position(int pair) {
  Working& working = working_[pair];
  if (!state_.pairs[pair].holding && working[OrderRole::entry] == nullptr) return false;
  Plan plan = state_.pairs[pair].plan;
  plan.drop_entry();
  leave_whole(plan, operators_tag);
  set_plan(pair, plan);
  forgive(pair);
  // A real venue can sell with no market data.
  if (is_live()) working.catching_up = false;
  converge(pair);
  return true;
}

std::string Engine::accept_sale(int pair, const Instruction& instruction) {
  const PairState& own = state_.pairs[pair];
  Working& working = working_[pair];
  const std::string& name = settings_.pairs[pair];
  if (!own.holding || own.holding->trip().held.side < 0)
    throw InputError("{} has no long position", name);
  const Decimal held = own.holding->quantity();
  const Decimal quantity =
      instruction.quantity.value_or(working.missing.is_zero() ? held : working.missing);
  if (quantity <= Decimal() || quantity > held) {
    throw InputError("the position in {} is {}, so {} cannot have been sold", name, held.text(),
                     quantity.text());
  }
  Controls controls = state_.controls;
  const std::string sale = fmt::format("the sale of {} of {} for {}", quantity.text(), name,
                                       instruction.proceeds.text());
  if (!controls.hand_sales.emplace(name, HandSale{quantity.text(), instruction.proceeds.text()})
           .second) {
    throw InputError(
        "a sale of {} has been accepted already, and waits for its stop to be cancelled", name);
  }
  set_controls(controls);
  forgive(pair);
  working.catching_up = false;
  converge(pair);
  return state_.controls.hand_sales.contains(name)
             ? sale + " will be booked once its stop and target are cancelled"
             : "booked " + sale;
}

Decimal Engine::sold_by_hand(int pair) const {
  const auto sale = state_.controls.hand_sales.find(settings_.pairs[pair]);
  return sale == state_.controls.hand_sales.end() ? Decimal()
                                                  : Decimal::parse(sale->second.quantity).value();
}

void Engine::book_hand_sale(int pair) {
  const Decimal quantity = sold_by_hand(pair);
  if (quantity.is_zero()) return;
  const PairState& own = state_.pairs[pair];
  Working& working = working_[pair];
  const Decimal held = own.holding ? own.holding->quantity() : Decimal();
  if (quantity <= held &&
      (working[OrderRole::exit] != nullptr || quantity > held - working.committed()))
    return;

  Controls controls = state_.controls;
  const Decimal proceeds =
      Decimal::parse(controls.hand_sales.extract(settings_.pairs[pair]).mapped().proceeds).value();
  set_controls(controls);
  if (quantity > held) {
    note("operator",
         settings_.pairs[pair] +
             ": the sale by hand is not booked, because the daemon's own order sold first",
         true);
    return;
  }
  working.missing = std::max(Decimal(), working.missing - quantity);
  if (sellable(pair, held - quantity).is_zero()) {
    Plan plan = own.plan;
    leave_whole(plan, operators_tag);
    set_plan(pair, plan);
  }
  Order& order = create(pair, OrderRole::exit, quantity, Decimal());
  order.tag = "sold by hand";
  apply(order, OrderEvent::placed, "booked by an operator, and never sent");
  handle(Fill{.order = order.ticket.id,
              .venue_id = "by hand",
              .time = std::max(candle_, own.holding->trip().last_fill_time),
              .quantity = quantity,
              .price = Decimal::from(proceeds.to_double() / quantity.to_double()),
              .stated_value = proceeds});
  update_differences();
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
  std::string broken = risk_.review(controls, now, cash_ + state_.other_value());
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
    withdraw_entry(pair);
    converge(pair);
  }
}

/// Those that an entry does not wait out.
std::vector<std::string> Engine::lasting_blocks() const {
  std::vector<std::string> blocks = differences_;
  const Controls& controls = state_.controls;
  if (!controls.paused.empty()) blocks.push_back("the daemon is paused: " + controls.paused);
  if (controls.day_halted) blocks.emplace_back("today's loss has reached risk.max_daily_loss");
  if (!journal_has_room_) blocks.emplace_back(short_of_room);
  return blocks;
}

std::vector<std::string> Engine::entry_blocks() const {
  std::vector<std::string> blocks = lasting_blocks();
  if (!trouble_.empty()) {
    blocks.push_back(trouble_);
  } else if (!reconciled_) {
    blocks.emplace_back("the account has not been reconciled yet");
  }
  return blocks;
}

std::vector<std::string> Engine::alerts() const {
  std::vector<std::string> alerts;
  for (int pair = 0; pair < pair_count(); ++pair) {
    const Working& working = working_[pair];
    const std::string& name = settings_.pairs[pair];
    if (!working.listing.trades()) alerts.push_back(describe_closed(pair));
    if (!state_.pairs[pair].holding) continue;
    if (!working.setbacks.reason.empty()) {
      alerts.push_back(fmt::format("{}: an order that closes or protects the position failed: {}",
                                   name, working.setbacks.reason));
    }
    if (protection(pair) == Protection::too_small) {
      alerts.push_back(name + ": the position is too small for the venue to take a stop for it");
    }
  }
  return alerts;
}

}  // namespace lockstep
