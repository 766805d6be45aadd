// The part of the engine that books what a margin account does by itself.
#include <stdexcept>

#include "daemon/engine/engine.hpp"

namespace lockstep {

void Engine::handle(const VenueExit& exit) {
  using By = VenueExit::By;
  if (!state_.pairs.at(exit.pair).holding) {
    throw std::logic_error(
        fmt::format("fill {} closes a position that is not held", exit.fill.venue_id));
  }
  OrderRole role = OrderRole::exit;
  if (exit.by == By::stop) role = OrderRole::stop;
  if (exit.by == By::target) role = OrderRole::target;
  Order& order = create(exit.pair, role, exit.fill.quantity, exit.level);
  if (role == OrderRole::exit) {
    order.tag = exit.by == By::closeout ? margin_closeout : sale_by_hand;
    note(exit.by == By::closeout ? "risk" : "operator",
         fmt::format("{}: {} was closed at the venue, {}", settings_.pairs[exit.pair],
                     exit.fill.quantity.text(),
                     exit.by == By::closeout ? "for lack of margin" : "and not by the daemon"),
         true);
  }
  apply(order, OrderEvent::placed, "made at the venue, and never sent");
  Fill fill = exit.fill;
  fill.order = order.ticket.id;
  handle(fill);
}

void Engine::handle(const Financing& financing) {
  auto& holding = state_.pairs.at(financing.pair).holding;
  if (!holding) throw std::logic_error("the venue has financed a position that is not held");
  holding->finance(financing.amount);
  state_.cash += financing.amount;
  cash_ = state_.cash.to_double();
  actions_.records.emplace_back(FinancingBooked{holding->id(), financing, state_.cash});
}

/// On paper, the daemon stands in for the venue. It closes out a cash account that is ruined.
void Engine::check_paper_margin() {
  if (is_live()) return;
  double surplus = cash_ - state_.unpaid_holding(settings_);
  for (int pair = 0; pair < pair_count(); ++pair) {
    if (const auto& holding = state_.pairs[pair].holding) {
      const double value = holding->trip().held.quantity * exit_price(pair) * working_[pair].rate;
      surplus += holding->value_at(exit_price(pair)) - settings_.terms.closeout_level() * value;
    }
  }
  for (int pair = 0; surplus <= 0 && pair < pair_count(); ++pair) {
    Plan plan = state_.pairs[pair].plan;
    if (!state_.pairs[pair].holding || plan.leaves_whole()) continue;
    note("risk", settings_.pairs[pair] + " is closed out for lack of margin", true);
    plan.leave_whole(closeout_tag);
    set_plan(pair, plan);
    converge(pair);
  }
}

}  // namespace lockstep
