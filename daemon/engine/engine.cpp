#include "daemon/engine/engine.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "backtest/names.hpp"
#include "base/time.hpp"

namespace lockstep {

Engine::Engine(Settings settings, EngineState state)
    : settings_(std::move(settings)),
      state_(std::move(state)),
      strategies_(*settings_.strategy.module, settings_.strategy.params, settings_.timeframe,
                  settings_.pairs.size(), state_.strategies),
      working_(settings_.pairs.size()),
      cash_(state_.cash.to_double()),
      candle_(state_.last_bar.value_or(0)) {
  if (state_.pairs.size() != working_.size()) {
    throw std::invalid_argument("the saved state does not fit the pairs");
  }
}

Actions Engine::start() {
  for (Working& pair : working_) pair.catching_up = settings_.fills != PaperFills::candle;
  for (auto& [id, order] : state_.orders) {
    apply(order, OrderEvent::contact_lost, "the daemon was restarted");
    actions_.requests.push_back({Request::Kind::query, order.ticket});
  }
  for (int pair = 0; std::cmp_less(pair, working_.size()); ++pair) converge(pair);
  return std::exchange(actions_, {});
}

Actions Engine::on_bar(const Bar& bar) {
  if (state_.last_bar && bar.time <= *state_.last_bar) {
    throw std::logic_error(fmt::format("the bar of {} came out of order", format_time(bar.time)));
  }
  // Candle fills happen at the next open however late it is learnt. A live price has moved on.
  const bool late = settings_.fills != PaperFills::candle && is_late(bar.age, settings_.timeframe);
  state_.last_bar = candle_ = bar.time;
  for (int pair = 0; std::cmp_less(pair, working_.size()); ++pair) {
    const auto& candle = bar.candles.at(pair);
    working_[pair].held_back.reset();
    const bool was_in_hole = std::exchange(working_[pair].in_hole, !candle);
    if (candle) {
      decide(pair, bar, late);
    } else if (!was_in_hole) {
      actions_.records.emplace_back(
          Notice{"hole", fmt::format("{}: the venue has no candle for {}", settings_.pairs[pair],
                                     format_time(bar.time))});
    }
  }
  state_.equity = cash_ + state_.positions_value();
  actions_.records.emplace_back(BarDecided{bar, cash_, state_.equity, state_.candles});
  forget_old_orders();
  return std::exchange(actions_, {});
}

Actions Engine::on_broker(const BrokerEvent& event) {
  std::visit([this](const auto& specific) { handle(specific); }, event);
  release_entries();
  return std::exchange(actions_, {});
}

void Engine::decide(int pair, const Bar& bar, bool late) {
  PairState& own = state_.pairs[pair];
  const Candle& candle = *bar.candles[pair];
  own.last_close = candle.close;
  ++state_.candles;

  Plan plan = own.plan;
  if (plan.entry.placed) {
    plan.age_entry();
  } else if (plan.entry.side != 0) {
    skip_entry(pair, plan, "no quote came");
  }
  const Holdings<double> held = own.held(plan.entry);
  const Context context(candle, settings_.timeframe, bar.others.data(),
                        bar.columns.data() + pair * settings_.strategy.module->columns.size());
  plan.revise(strategies_.decide(pair, context, held, settings_.terms), held, candle,
              bar.outlooks.empty() || bar.outlooks[pair].listed, settings_.instruments[pair]);
  if (late && plan.entry.side != 0 && !plan.entry.placed) {
    skip_entry(pair, plan, "that candle came late");
  }

  const bool was_refused = std::exchange(working_[pair].refused, false);
  const bool was_catching_up = std::exchange(working_[pair].catching_up, late);
  if (plan == own.plan && !was_refused && !was_catching_up) return;
  set_plan(pair, plan);
  converge(pair);
}

void Engine::skip_entry(int pair, Plan& plan, std::string_view why) {
  plan.drop_entry();
  actions_.records.emplace_back(
      Notice{"entry_skipped",
             fmt::format("{}: the entry signalled on the candle of {} is skipped, because {}",
                         settings_.pairs[pair], format_time(plan.entry.signal_time), why)});
}

void Engine::set_plan(int pair, const Plan& plan) {
  if (std::exchange(state_.pairs[pair].plan, plan) == plan) return;
  actions_.records.emplace_back(PlanChanged{pair, plan});
}

void Engine::handle(const OrderAccepted& event) {
  Order& order = order_with(event.order);
  apply(order, OrderEvent::accepted);
  converge(order.ticket.pair);
}

void Engine::handle(const OrderCancelled& event) {
  Order& order = order_with(event.order);
  apply(order, OrderEvent::cancelled);
  converge(order.ticket.pair);
}

void Engine::handle(const OrderRejected& event) {
  Order& order = order_with(event.order);
  const int pair = order.ticket.pair;
  const bool never_arrived = order.state == OrderState::unknown;
  apply(order, OrderEvent::rejected, event.reason);
  Plan plan = state_.pairs[pair].plan;
  if (never_arrived && order.ticket.role == OrderRole::entry) {
    // The signal stands, and is sized afresh at the next offer unless that comes too late.
    plan.entry.placed = false;
  } else {
    if (order.ticket.role == OrderRole::entry && plan.entry.placed) plan.drop_entry();
    working_[pair].refused = true;
  }
  set_plan(pair, plan);
}

void Engine::converge(int pair) {
  Working& working = working_[pair];
  const PairState& own = state_.pairs[pair];
  const bool unanswered = std::ranges::any_of(working.by_role, [](const Order* order) {
    return order != nullptr && !is_resting(order->state);
  });
  if (unanswered || working.refused) return;
  if (working.catching_up && (own.holding || working[OrderRole::entry] != nullptr)) return;
  if (Order* const entry = working[OrderRole::entry]) {
    if (!own.plan.entry.placed) cancel(*entry);
    return;
  }

  const Decimal held = own.holding ? own.holding->quantity() : Decimal();
  const Decimal kept = own.plan.exit ? std::min(held, Decimal::from(own.plan.keep)) : held;
  keep_level(pair, OrderRole::stop, own.plan.levels.stop, kept);
  keep_level(pair, OrderRole::target, own.plan.levels.target, kept);

  // The exit waits until the stop and the target cover only the rest, or too much might be closed.
  const auto covers_more = [&](OrderRole role) {
    return working[role] != nullptr &&
           working[role]->ticket.quantity - working[role]->filled > kept;
  };
  if (kept < held && working[OrderRole::exit] == nullptr && !covers_more(OrderRole::stop) &&
      !covers_more(OrderRole::target)) {
    place(pair, OrderRole::exit, held - kept, Decimal());
  }
}

/// An order at the wrong level is cancelled first, and its successor placed once that is confirmed.
void Engine::keep_level(int pair, OrderRole role, double level, const Decimal& quantity) {
  const bool wanted = level > 0 && quantity > Decimal();
  Order* const order = working_[pair][role];
  if (order == nullptr) {
    if (wanted) place(pair, role, quantity, Decimal::from(level));
  } else if (!wanted || order->ticket.price != Decimal::from(level) ||
             order->ticket.quantity - order->filled != quantity) {
    cancel(*order);
  }
}

void Engine::place(int pair, OrderRole role, const Decimal& quantity, const Decimal& price) {
  const OrderId id = ++state_.last_order;
  const PairState& own = state_.pairs[pair];
  Order& order = state_.orders[id];
  order.ticket = {id,     fmt::format("ls-{}-{}", state_.bot_id, id), pair, role, quantity, price,
                  candle_};
  const Entry& entry = own.plan.entry;
  const StrategyModule& strategy = *settings_.strategy.module;
  order.ticket.side = own.holding ? own.holding->trip().held.side : entry.side;
  order.ticket.is_limit =
      role == OrderRole::target || (role == OrderRole::entry && entry.limit > 0);
  order.position = own.holding ? own.holding->id() : id;
  order.signal_time = own.holding ? own.holding->signal_time() : entry.signal_time;
  if (!own.holding) order.tag = tag_name(strategy, entry.tag);
  if (role == OrderRole::exit) order.tag = tag_name(strategy, own.plan.exit_tag);
  apply(order, OrderEvent::placed);
  actions_.requests.push_back({Request::Kind::place, order.ticket});
}

void Engine::cancel(Order& order) {
  apply(order, OrderEvent::cancel_sent);
  actions_.requests.push_back({Request::Kind::cancel, order.ticket});
}

void Engine::apply(Order& order, OrderEvent event, const std::string& note) {
  const auto next = next_state(order.state, event);
  if (!next) {
    throw std::logic_error(fmt::format("order {} is {}, so it cannot have been {}",
                                       order.ticket.client_id, name_of(order.state),
                                       name_of(event)));
  }
  order.state = *next;
  Order*& slot = working_[order.ticket.pair][order.ticket.role];
  if (!is_final(*next)) {
    slot = &order;
  } else if (slot == &order) {
    slot = nullptr;
  }
  actions_.records.emplace_back(OrderChanged{order, event, note});
}

Order& Engine::order_with(OrderId id) {
  const auto found = state_.orders.find(id);
  if (found == state_.orders.end()) {
    throw std::logic_error(fmt::format("the broker reports on order {}, which is not known", id));
  }
  return found->second;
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
