// The part of the engine that books what a margin account does by itself.
#include <algorithm>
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

/// Equity at those prices, less the margin that must be kept. A cash account keeps none.
double Engine::margin_surplus(const std::function<double(int pair)>& price_of) const {
  double surplus = cash_ - state_.unpaid_holding(settings_);
  for (int pair = 0; pair < pair_count(); ++pair) {
    if (const auto& holding = state_.pairs[pair].holding) {
      const double value = holding->trip().held.quantity * price_of(pair) * working_[pair].rate;
      surplus += holding->value_at(price_of(pair)) - settings_.terms.closeout_level() * value;
    }
  }
  return surplus;
}

double Engine::exit_quote_along(int pair, const PriceRanges& ranges, double along) const {
  const std::optional<BidAsk>& quotes = ranges.quotes.at(pair);
  const PairState& own = state_.pairs[pair];
  if (!quotes) return own.last_close;
  const double side = side_of(pair);
  const double open = quotes->open(-side);
  double worst = quotes->worst(-side);
  if (reaches_stop(own.plan.levels, side, worst))
    worst = side * std::min(side * own.plan.levels.stop, side * open);
  return open + along * (worst - open);
}

/// The backtest's close-out, in docs/margin.md.
void Engine::handle(const PriceRanges& ranges) {
  const auto surplus_along = [&](double along) {
    return margin_surplus([&](int pair) { return exit_quote_along(pair, ranges, along); });
  };
  const bool was_ruined = state_.last_bar && state_.equity <= 0;
  const double at_open = surplus_along(0);
  const double at_worst = surplus_along(1);
  if (!was_ruined && at_open > 0 && at_worst > 0) return;
  const double along = !was_ruined && at_open > 0 ? at_open / (at_open - at_worst) : 0;
  const bool is_ruined = was_ruined || !settings_.terms.on_margin();
  for (int pair = 0; pair < pair_count(); ++pair) {
    const auto& holding = state_.pairs[pair].holding;
    if (!is_ruined && !(holding && ranges.quotes[pair])) continue;
    withdraw_entry(pair);
    if (holding) {
      // Rounding must not leave a ruined account a crumb to trade on.
      const double direction = -side_of(pair);
      const double quoted = exit_quote_along(pair, ranges, along) * (1 + direction * 1e-14);
      const Decimal price = Decimal::from(rules(pair).at_market(direction, quoted));
      const Decimal quantity = holding->quantity();
      handle(VenueExit{pair,
                       VenueExit::By::closeout,
                       {},
                       {.venue_id = fmt::format("paper-closeout-{}", holding->id()),
                        .time = ranges.time,
                        .quantity = quantity,
                        .price = price,
                        .fee = quantity * price * Decimal::from(settings_.terms.taker_fee)}});
    }
    converge(pair);
  }
}

/// With quotes, the daemon stands in for the venue too.
void Engine::check_paper_margin() {
  if (is_live()) return;
  const double surplus = margin_surplus([this](int pair) { return exit_price(pair); });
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
