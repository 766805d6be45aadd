#include "daemon/engine/engine.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "base/time.hpp"
#include "kernels/fill_rules.hpp"

namespace lockstep {

Engine::Engine(Settings settings, EngineState state)
    : settings_(std::move(settings)),
      state_(std::move(state)),
      working_(settings_.pairs.size()),
      cash_(state_.cash.to_double()),
      candle_(state_.last_bar.value_or(0)) {
  if (state_.pairs.size() != working_.size() ||
      state_.strategies.size() != working_.size() * settings_.strategy.module->stepper.state_size) {
    throw std::invalid_argument("the saved state does not fit the strategy and its pairs");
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
    const bool was_in_hole = std::exchange(working_[pair].in_hole, !candle);
    if (candle) {
      decide(pair, *candle, late);
    } else if (!was_in_hole) {
      actions_.records.emplace_back(
          Notice{"hole", fmt::format("{}: the venue has no candle for {}", settings_.pairs[pair],
                                     format_time(bar.time))});
    }
  }
  actions_.records.emplace_back(
      BarDecided{bar, cash_, cash_ + state_.positions_value(), state_.candles, state_.strategies});
  forget_old_orders();
  return std::exchange(actions_, {});
}

Actions Engine::on_broker(const BrokerEvent& event) {
  std::visit([this](const auto& specific) { handle(specific); }, event);
  return std::exchange(actions_, {});
}

void Engine::decide(int pair, const Candle& candle, bool late) {
  PairState& own = state_.pairs[pair];
  const Stepper& stepper = settings_.strategy.module->stepper;
  const Orders<double> orders =
      stepper.decide(&state_.strategies[pair * stepper.state_size], candle,
                     own.holding ? own.holding->position() : Position<double>{});
  own.last_close = candle.close;
  ++state_.candles;

  // An exit stays wanted until it is done. An entry lapses at the next close.
  Plan plan{.exit = orders.exiting || own.plan.exit,
            .stop_fraction = orders.stop_fraction,
            .target_fraction = orders.target_fraction};
  if (own.plan.enter) skip_entry(pair, *own.plan.enter, "no quote came");
  if (orders.entering && late) skip_entry(pair, candle.time, "that candle came late");
  if (orders.entering && !late) plan.enter = candle.time;

  const bool was_refused = std::exchange(working_[pair].refused, false);
  const bool was_catching_up = std::exchange(working_[pair].catching_up, late);
  if (plan == own.plan && !was_refused && !was_catching_up) return;
  set_plan(pair, plan);
  converge(pair);
}

void Engine::skip_entry(int pair, Millis signal, std::string_view why) {
  actions_.records.emplace_back(
      Notice{"entry_skipped",
             fmt::format("{}: the entry signalled on the candle of {} is skipped, because {}",
                         settings_.pairs[pair], format_time(signal), why)});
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
  if (never_arrived && order.ticket.role == OrderRole::entry) {
    // The signal stands, and is sized afresh at the next offer unless that comes too late.
    Plan plan = state_.pairs[pair].plan;
    plan.enter = order.signal_time;
    set_plan(pair, plan);
  } else {
    working_[pair].refused = true;
  }
}

void Engine::handle(const Fill& fill) {
  Order& order = order_with(fill.order);
  if (order.fill_ids.contains(fill.venue_id)) return;
  const int pair = order.ticket.pair;
  PairState& own = state_.pairs[pair];
  if (order.filled + fill.quantity > order.ticket.quantity ||
      (own.holding ? own.holding->id() != order.position : order.ticket.role != OrderRole::entry)) {
    throw std::logic_error(
        fmt::format("fill {} does not fit order {}", fill.venue_id, order.ticket.client_id));
  }
  candle_ = fill.time;
  order.fill_ids.insert(fill.venue_id);
  order.filled += fill.quantity;
  apply(order,
        order.filled == order.ticket.quantity ? OrderEvent::filled : OrderEvent::partly_filled);

  if (!own.holding) {
    own.holding.emplace(order.position, order.signal_time);
    own.last_close = fill.price.to_double();
  }
  state_.cash += own.holding->book(order.ticket.role, fill);
  cash_ = state_.cash.to_double();
  actions_.records.emplace_back(FillBooked{order, fill, state_.cash});

  if (own.holding->quantity() == Decimal()) {
    actions_.records.emplace_back(
        TradeClosed{order.position, own.holding->as_trade(order.ticket, fill)});
    ++state_.closed_trades;
    own.holding.reset();
    Plan plan = own.plan;
    plan.exit = false;
    set_plan(pair, plan);
  }
  converge(pair);
}

void Engine::handle(const Offer& offer) {
  candle_ = offer.time;
  const int pair = offer.pair;
  if (std::exchange(working_.at(pair).catching_up, false)) converge(pair);
  Plan plan = state_.pairs[pair].plan;
  if (!plan.enter) return;

  if (is_late(offer.delay, settings_.timeframe)) {
    skip_entry(pair, *plan.enter, "no quote came in time");
  } else if (state_.pairs[pair].holding || working_[pair].by_role != Working{}.by_role) {
    skip_entry(pair, *plan.enter, "earlier orders are still working");
  } else if (const Decimal quantity = size_entry(pair, offer.price); quantity > Decimal()) {
    place(pair, OrderRole::entry, quantity, Decimal::from(offer.price));
  } else {
    skip_entry(pair, *plan.enter,
               "no slot is free, or the cash does not reach the stake or the minimum");
  }
  plan.enter.reset();
  set_plan(pair, plan);
}

Decimal Engine::size_entry(int pair, double price) {
  const Decimal with_fee = Decimal::from(1) + Decimal::from(settings_.terms.taker_fee);
  Decimal free_cash = state_.cash;
  double free_slots = settings_.terms.slots(static_cast<int>(working_.size()));
  for (std::size_t other = 0; other < working_.size(); ++other) {
    const Order* entry = working_[other][OrderRole::entry];
    if (entry != nullptr || state_.pairs[other].holding) free_slots -= 1;
    if (entry != nullptr) {
      free_cash -= (entry->ticket.quantity - entry->filled) * entry->ticket.price * with_fee;
    }
  }

  const Instrument& instrument = settings_.instruments[pair];
  double quantity =
      entry_quantity(free_cash.to_double(), free_slots, price, settings_.terms, instrument);
  // Spending everything in doubles can overdraw an exact ledger in the last digit.
  const Decimal unit_cost = Decimal::from(price) * with_fee;
  while (instrument.lot.units == 0 && quantity > 0 &&
         Decimal::from(quantity) * unit_cost > free_cash) {
    quantity = std::nextafter(quantity, 0.0);
  }
  return Decimal::from(quantity);
}

void Engine::converge(int pair) {
  Working& working = working_[pair];
  const PairState& own = state_.pairs[pair];
  const bool unanswered = std::ranges::any_of(working.by_role, [](const Order* order) {
    return order != nullptr && !is_resting(order->state);
  });
  if (unanswered || working.refused || working[OrderRole::entry] != nullptr) return;
  if (working.catching_up && own.holding) return;

  const bool leaving = own.plan.exit || working[OrderRole::exit] != nullptr;
  const Levels<double> wanted =
      leaving ? Levels<double>{} : own.levels(settings_.instruments[pair]);
  keep_level(pair, OrderRole::stop, wanted.stop);
  keep_level(pair, OrderRole::target, wanted.target);

  // The exit waits until the stop and the target are gone, or both it and one of them might fill.
  if (own.holding && leaving && working.by_role == Working{}.by_role) {
    place(pair, OrderRole::exit, own.holding->quantity(), Decimal());
  }
}

/// An order at the wrong level is cancelled first, and its successor placed once that is confirmed.
void Engine::keep_level(int pair, OrderRole role, double level) {
  const auto& holding = state_.pairs[pair].holding;
  const bool wanted = holding && is_defined(level);
  Order* const order = working_[pair][role];
  if (order == nullptr) {
    if (wanted) place(pair, role, holding->quantity(), Decimal::from(level));
  } else if (!wanted || order->ticket.price != Decimal::from(level) ||
             order->ticket.quantity - order->filled != holding->quantity()) {
    cancel(*order);
  }
}

void Engine::place(int pair, OrderRole role, const Decimal& quantity, const Decimal& price) {
  const OrderId id = ++state_.last_order;
  const PairState& own = state_.pairs[pair];
  Order& order = state_.orders[id];
  order.ticket = {id,     fmt::format("ls-{}-{}", state_.bot_id, id), pair, role, quantity, price,
                  candle_};
  order.position = own.holding ? own.holding->id() : id;
  order.signal_time = own.holding ? own.holding->signal_time() : own.plan.enter.value_or(candle_);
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
