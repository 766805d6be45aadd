#include "daemon/engine/engine.hpp"

#include <algorithm>
#include <ranges>
#include <stdexcept>
#include <utility>

#include "backtest/names.hpp"
#include "base/time/time.hpp"
#include "daemon/engine/decision.hpp"

namespace lockstep {

Engine::Engine(Settings settings, EngineState state, const RiskLimits& limits,
               Strategies::Make make_strategies, OrderMark mark)
    : settings_(std::move(settings)),
      state_(std::move(state)),
      mark_{state_.bot_id, std::move(mark.bot), std::move(mark.run)},
      make_strategies_(std::move(make_strategies)),
      risk_(limits),
      working_(settings_.pairs.size()),
      cash_(state_.cash.to_double()),
      candle_(state_.last_bar.value_or(0)),
      trouble_(is_live() ? "the venue has not answered yet" : ""),
      reconciled_(!is_live()) {
  if (state_.pairs.size() != working_.size()) {
    throw std::invalid_argument("the saved state does not fit the pairs");
  }
  restore_strategies(state_.strategies);
}

Actions Engine::start(const VenueRules& rules) {
  for (auto& [id, order] : state_.orders) {
    apply(order, OrderEvent::contact_lost, "the daemon was restarted");
    actions_.requests.push_back({Request::Kind::query, order.ticket});
    if (order.ticket.role == OrderRole::stop && !order.ticket.venue_id.empty())
      working_[order.ticket.pair].accepted_stop = order.ticket.price.to_double();
  }
  for (int pair = 0; pair < pair_count(); ++pair) {
    working_[pair].awaits_history = is_live();
    working_[pair].catching_up = !is_live() && settings_.fills != PaperFills::candle;
    working_[pair].bid = working_[pair].ask = state_.pairs[pair].last_close;
    working_[pair].is_closed = is_live() && rules.pairs.at(pair).has_hours;
    set_listing(pair, rules.pairs.at(pair));
    converge(pair);
  }
  withdraw_entries_without_strategy();
  return std::exchange(actions_, {});
}

Actions Engine::take_over(const Settings& settings, const Takeover& takeover) {
  settings_.strategy = settings.strategy;
  settings_.pair_list = settings.pair_list;
  for (Working& working : working_) working.shown.reset();
  actions_.records.assign(takeover.notices.begin(), takeover.notices.end());
  restore_strategies(takeover.strategies);
  for (const auto& [pair, plan] : takeover.plans) {
    set_plan(pair, plan);
    converge(pair);
  }
  withdraw_entries_without_strategy();
  return std::exchange(actions_, {});
}

void Engine::set_rate(int pair, double rate) {
  working_.at(pair).rate = rate;
  if (auto& holding = state_.pairs[pair].holding) holding->set_rate(rate);
}

double Engine::side_of(int pair) const {
  const auto& holding = state_.pairs[pair].holding;
  return holding ? holding->trip().held.side : 1;
}

Cause Engine::cause_of_delay() const {
  return was_away_ || !trouble_.empty() || !reconciled_ ? Cause::downtime : Cause::stale_data;
}

Actions Engine::on_bar(const Bar& bar) {
  if (state_.last_bar && bar.time <= *state_.last_bar) {
    throw std::logic_error(fmt::format("the bar of {} came out of order", format_time(bar.time)));
  }
  // Candle fills happen at the next open however late it is learnt. A live price has moved on.
  const bool late = settings_.fills != PaperFills::candle && is_late(bar.age, settings_.timeframe);
  state_.last_bar = candle_ = bar.time;
  delay_ = settings_.timeframe + bar.age;
  was_away_ = bar.interrupted;
  BarDecided record{.bar = bar, .decisions = std::vector<std::uint32_t>(working_.size())};
  const bool cannot_act = late || !trouble_.empty();
  if (settings_.fills != PaperFills::candle && (cannot_act || bar.recovered)) {
    record.lapse = {cause_of_delay(), cannot_act};
  }
  for (int pair = 0; pair < pair_count(); ++pair) {
    const auto& candle = bar.candles.at(pair);
    working_[pair].held_back.reset();
    const bool was_in_hole = std::exchange(working_[pair].in_hole, !candle);
    if (candle) {
      decide(pair, record, late);
    } else if (!was_in_hole && !working_[pair].listing.has_hours) {
      note("hole", fmt::format("{}: the venue has no candle for {}", settings_.pairs[pair],
                               format_time(bar.time)));
    }
  }
  state_.equity = cash_ + state_.other_value(settings_);
  review_risk(bar.time + settings_.timeframe);
  if (settings_.fills != PaperFills::candle) check_paper_margin();
  record.cash = cash_;
  record.equity = state_.equity;
  record.candles = state_.candles;
  actions_.records.emplace_back(std::move(record));
  forget_old_orders();
  return std::exchange(actions_, {});
}

Actions Engine::on_broker(const BrokerEvent& event) {
  std::visit([this](const auto& specific) { handle(specific); }, event);
  release_entries();
  return std::exchange(actions_, {});
}

void Engine::decide(int pair, BarDecided& record, bool late) {
  const Bar& bar = record.bar;
  PairState& own = state_.pairs[pair];
  Working& working = working_[pair];
  const Candle& candle = *bar.candles[pair];
  working.bid = working.ask = own.last_close = candle.close;
  ++state_.candles;

  Plan plan = own.plan;
  if (plan.entry.placed) {
    plan.age_entry();
  } else if (plan.entry.side != 0) {
    skip_entry(pair, plan, objection_of_blocks("no quote came"));
  }
  const Context context(candle, settings_.timeframe, bar.others.data(),
                        bar.columns.data() + pair * settings_.strategy.module->columns.size());
  if (!working.adopted.empty() && working.adopted.rbegin()->first <= bar.time)
    working.adopted.clear();
  const PositionState<double> held =
      working.adopted.empty() ? own.held(plan.entry, bar.time) : held_at(working.adopted, bar.time);
  if (!working.shown || !are_identical(*working.shown, held)) {
    record.holdings.emplace_back(pair, working.shown.emplace(held));
  }
  const std::optional<Decision> asked = ask_strategy(pair, context, held);
  if (!asked) {
    keep_plan(pair, plan, record, late);
    return;
  }
  record.decisions[pair] = fingerprint_of(decision_of(*asked, held, candle));
  revise(pair, plan, *asked, held, bar);
  if (own.plan.exit && own.plan.exit_tag <= operators_tag) plan.exit_tag = own.plan.exit_tag;
  if (late && plan.entry.side != 0 && !plan.entry.placed) {
    skip_entry(pair, plan, {cause_of_delay(), "that candle came late"});
  }
  // A backtest holds that position at this close, and so does not enter.
  if (plan.entry.side != 0 && !plan.entry.placed &&
      has_left_since(pair, bar.time, plan.entry.side)) {
    skip_entry(pair, plan, {cause_of_delay(), "the position of that close has been left since"});
  }
  // The strategy has not seen that one fill, and would so add once more than it means to.
  const Order* const earlier = working[OrderRole::entry];
  if (plan.entry.side != 0 && plan.entry.adds && !plan.entry.placed && earlier != nullptr &&
      earlier->ticket.at_market()) {
    skip_entry(pair, plan, {Cause::downtime, "an earlier addition is still on its way"});
  }

  const bool was_refused = forgive(pair);
  const bool was_catching_up = std::exchange(working.catching_up, late);
  if (plan == own.plan && !was_refused && !was_catching_up && !(is_live() && own.holding)) return;
  set_plan(pair, plan);
  converge(pair);
}

bool Engine::has_left_since(int pair, Millis candle, double side) const {
  const PairState& own = state_.pairs[pair];
  if (own.holding || !(own.last_exit_time > static_cast<double>(candle))) return false;
  for (const auto& [id, order] : std::views::reverse(state_.orders)) {
    if (order.ticket.pair == pair && order.filled > Decimal()) return order.ticket.side == side;
  }
  return false;
}

/// The strategy was shown `held`. Where fills have come since, only what still applies is taken.
void Engine::revise(int pair, Plan& plan, const Decision& asked, const PositionState<double>& held,
                    const Bar& bar) {
  const auto& holding = state_.pairs[pair].holding;
  const Working& working = working_[pair];
  const auto leave_if_asked = [&](double side) {
    if (asked.exit || asked.entry.side == -side) plan.leave_whole(asked.exit_tag);
  };
  const bool is_before_fill = holding && bar.time < holding->trip().trade.entry_time;
  if (!is_before_fill && working.adopted.empty()) {
    note_unmet(pair, plan,
               plan.revise(asked, held, *bar.candles[pair],
                           bar.outlooks.empty() || bar.outlooks[pair].listed,
                           settings_.instruments[pair]));
    // An entry may have filled unseen, or fill as it is cancelled. What it bought must then go.
    if (const Order* const entry = working[OrderRole::entry]; entry != nullptr && !holding)
      leave_if_asked(entry->ticket.side);
  } else if (holding && bar.time > holding->signal_time()) {
    leave_if_asked(side_of(pair));
  } else if (holding && bar.time == holding->signal_time() && plan.levels.stop == 0 &&
             asked.entry.side == side_of(pair)) {
    plan.levels = rules(pair).first_levels(asked.entry, holding->trip().held.entry_price);
  }
}

/// Each is noted when it begins, and not again at every close while it lasts.
void Engine::note_unmet(int pair, const Plan& plan, const Unmet& unmet) {
  const Unmet before = std::exchange(working_[pair].unmet, unmet);
  const std::string& name = settings_.pairs[pair];
  if (unmet.both_sides && !before.both_sides) {
    note("entry_skipped",
         name + ": the strategy has asked to go long and short at once, so it does neither");
  }
  if (unmet.part_too_small && !before.part_too_small)
    note("exit_skipped",
         name + ": a partial exit is skipped, because it is under the venue's minimum");
  if (unmet.stop_kept && !before.stop_kept) {
    note("stop",
         fmt::format(
             "{}: the strategy has asked for a stop that is no price, so the stop stays at {}",
             name, plan.levels.stop),
         true);
  }
}

void Engine::note(std::string kind, std::string text, bool is_alert) {
  actions_.records.emplace_back(Notice{std::move(kind), std::move(text), is_alert});
}

void Engine::set_plan(int pair, const Plan& plan) {
  if (std::exchange(state_.pairs[pair].plan, plan) == plan) return;
  actions_.records.emplace_back(PlanChanged{pair, plan});
}

void Engine::handle(const OrderAccepted& event) {
  Order& order = order_with(event.order);
  order.ticket.venue_id = event.venue_id;
  apply(order, OrderEvent::accepted);
  Working& working = working_[order.ticket.pair];
  if (order.ticket.role != OrderRole::entry && !working.setbacks.any_refusal())
    working.setbacks.reason.clear();
  if (&order == working[OrderRole::stop] && !order.ticket.at_market())
    working.accepted_stop = order.ticket.price.to_double();
  converge(order.ticket.pair);
}

void Engine::handle(const OrderCancelled& event) {
  constexpr int most_unasked_ends = 4;
  Order& order = order_with(event.order);
  const OrderTicket& ticket = order.ticket;
  const bool was_working = !is_final(order.state);
  const bool was_unasked = is_resting(order.state);
  apply(order, OrderEvent::cancelled, was_unasked ? "the daemon did not ask for that" : "");
  if (!was_working) return;
  RetryState& setbacks = working_[ticket.pair].setbacks;
  if (ticket.role == OrderRole::stop) setbacks.cancel_refused = false;
  if (ticket.role == OrderRole::entry) {
    end_entry(ticket.pair, false);
  } else if (ticket.at_market() && order.filled.is_zero() && state_.pairs[ticket.pair].holding) {
    setbacks.exit_refused = true;
    setbacks.reason = "its market order ended with no fill";
  } else if (ticket.role == OrderRole::stop && is_live() &&
             (order.filled > Decimal() || event.failed_to_trade)) {
    pass_level(ticket.pair, OrderRole::stop);
  } else if (was_unasked && order.filled.is_zero() && ++setbacks.unasked_ends > most_unasked_ends) {
    setbacks.reason = "the venue, or someone at it, keeps ending them";
    if (ticket.role == OrderRole::target) setbacks.target.note(ticket.price.to_double());
    setbacks.stop_refused = setbacks.stop_refused || ticket.role == OrderRole::stop;
  }
  converge(ticket.pair);
}

void Engine::handle(const OrderRejected& event) {
  using Why = OrderRejected::Why;
  Order& order = order_with(event.order);
  const OrderTicket& ticket = order.ticket;
  Working& working = working_[ticket.pair];
  RetryState& setbacks = working.setbacks;
  apply(order, OrderEvent::rejected, event.reason);
  if (ticket.role == OrderRole::entry) {
    const bool is_lost = event.why == Why::never_arrived;
    note_stopped_entry(ticket.pair, {is_lost ? Cause::downtime : Cause::rejection, event.reason});
    end_entry(ticket.pair, is_lost || event.why == Why::try_again);
  } else if (event.why == Why::level_passed && !ticket.at_market()) {
    handle_passed_level(ticket);
  } else if (event.why != Why::never_arrived && event.why != Why::try_again &&
             state_.pairs[ticket.pair].holding) {
    setbacks.reason = event.reason;
    if (ticket.at_market()) {
      setbacks.exit_refused = true;
    } else if (ticket.role == OrderRole::target) {
      setbacks.target.note(ticket.price.to_double());
    } else if (working.sent.target == 0) {
      // One that was refused along with a target is first tried alone.
      constexpr int most_doublings = 3;
      const double level = ticket.price.to_double();
      const bool can_go_back =
          working.accepted_stop > 0 && working.accepted_stop != level &&
          can_replace_stop(ticket.pair, working.accepted_stop, ticket.quantity);
      if (can_go_back) setbacks.stop.note(level, most_doublings);
      setbacks.stop_refused = !can_go_back;
    }
  }
  converge(ticket.pair);
}

void Engine::handle(const OrderUnknown& event) {
  apply(order_with(event.order), OrderEvent::contact_lost, event.cause);
}

void Engine::handle(const CancelRefused& event) {
  Order& order = order_with(event.order);
  apply(order, OrderEvent::cancel_refused, event.reason);
  RetryState& setbacks = working_[order.ticket.pair].setbacks;
  setbacks.cancel_refused = true;
  setbacks.reason = event.reason;
  converge(order.ticket.pair);
}

/// The pair's entry order has ended short of its quantity.
void Engine::end_entry(int pair, bool may_try_again) {
  const PairState& own = state_.pairs[pair];
  Plan plan = own.plan;
  if (plan.entry.placed && may_try_again && plan.entry.signal_time == state_.last_bar) {
    // The signal stands, and is sized afresh at the next offer unless that comes too late.
    plan.entry.placed = false;
  } else if (plan.entry.placed) {
    plan.drop_entry();
  }
  if (!own.holding) plan.exit = false;
  set_plan(pair, plan);
}

std::string Engine::exit_tag(int pair) const {
  const int tag = state_.pairs[pair].plan.exit_tag;
  if (tag == closeout_tag) return margin_closeout;
  return tag == operators_tag ? operators_exit
                              : std::string(tag_name(*settings_.strategy.module, tag));
}

Order& Engine::create(int pair, OrderRole role, const Decimal& quantity, const Decimal& price) {
  const OrderId id = ++state_.last_order;
  const PairState& own = state_.pairs[pair];
  Order& order = state_.orders[id];
  constexpr std::array purposes{Purpose::addition, Purpose::exit, Purpose::stop, Purpose::target};
  const Purpose purpose =
      own.holding ? purposes.at(static_cast<std::size_t>(role)) : Purpose::opening;
  order.ticket = {id, mark_.client_id(id, purpose), pair, role, quantity, price, candle_};
  const Entry& entry = own.plan.entry;
  const StrategyModule& strategy = *settings_.strategy.module;
  order.ticket.side = own.holding ? own.holding->trip().held.side : entry.side;
  order.ticket.is_limit =
      role == OrderRole::entry ? entry.limit > 0 : role == OrderRole::target && price != Decimal();
  order.position = own.holding ? own.holding->id() : id;
  order.signal_time = own.holding ? own.holding->signal_time() : entry.signal_time;
  if (!own.holding) order.tag = tag_name(strategy, entry.tag);
  if (role == OrderRole::entry && is_live()) {
    order.ticket.stop =
        Decimal::from(own.holding ? levels_on_tick(pair).stop
                                  : rules(pair).first_levels(entry, price.to_double()).stop);
  }
  if (role == OrderRole::exit) order.tag = exit_tag(pair);
  risk_.count_order(candle_ + delay_);
  return order;
}

void Engine::place(int pair, OrderRole role, const Decimal& quantity, const Decimal& price) {
  Order& order = create(pair, role, quantity, price);
  apply(order, OrderEvent::placed);
  actions_.requests.push_back({Request::Kind::place, order.ticket});
}

void Engine::cancel(Order& order, Request::Kind kind) {
  apply(order, OrderEvent::cancel_sent);
  actions_.requests.push_back({kind, order.ticket});
}

void Engine::apply(Order& order, OrderEvent event, const std::string& note) {
  const auto next = next_state(order.state, event);
  if (!next) {
    throw std::logic_error(fmt::format("order {} is {}, so it cannot have been {}",
                                       order.ticket.client_id, name_of(order.state),
                                       name_of(event)));
  }
  const bool has_fills = *next == OrderState::open && order.filled > Decimal();
  order.state = has_fills ? OrderState::partly_filled : *next;
  Order*& slot = working_[order.ticket.pair][order.ticket.role];
  // An order that only records what the venue did may pass through beside a working one.
  if (!is_final(*next) && slot == nullptr) {
    slot = &order;
  } else if (is_final(*next) && slot == &order) {
    slot = nullptr;
  }
  actions_.records.emplace_back(OrderChanged{order, event, note, candle_});
}

Order& Engine::order_with(OrderId id) {
  const auto found = state_.orders.find(id);
  if (found == state_.orders.end()) {
    throw std::logic_error(fmt::format("the broker reports on order {}, which is not known", id));
  }
  return found->second;
}

bool Engine::has_unknown_orders() const {
  return std::ranges::any_of(
      state_.orders, [](const auto& entry) { return entry.second.state == OrderState::unknown; });
}

/// Ended orders are kept for a while, because a report on one may still be on its way.
void Engine::forget_old_orders() {
  constexpr OrderId kept = 1000;
  if (state_.orders.size() < 2 * kept + working_.size() * enum_names<OrderRole>.size()) return;
  std::erase_if(state_.orders, [&](const auto& entry) {
    return is_final(entry.second.state) && entry.first < state_.last_order - kept;
  });
}

}  // namespace lockstep
