// The part of the engine that books a stretch of the venue's log, and so adopts the orders with its
// mark that the journal lacks.
#include <algorithm>
#include <utility>

#include "daemon/engine/engine.hpp"
#include "data/pair.hpp"

namespace lockstep {

/// What has been found in one stretch.
struct Engine::Adoption {
  std::map<OrderId, OrderId> ids;  ///< The journal's for the broker's. None for one passed over.
  std::map<int, int> orders;       ///< How many, by pair.
  std::map<int, PositionHistory> histories;
  std::set<int> given_up;  ///< The pairs in which the rest does not fit the books.
};

void Engine::post(Posting posting, Adoption& adoption) {
  const auto book = [&](auto& entry) {
    if constexpr (requires { entry.order; }) {
      if (entry.order < 0) entry.order = adoption.ids[entry.order];
      if (entry.order == 0) return;
    }
    if constexpr (requires { this->adopt(entry, adoption); }) {
      adopt(entry, adoption);
    } else {
      handle(entry);
    }
  };
  std::visit(book, posting);
  if (const auto* const exit = std::get_if<VenueExit>(&posting))
    adoption.histories[exit->pair][exit->fill.time] = state_.pairs[exit->pair].held({});
}

void Engine::handle(const ExecutionBatch& postings) {
  Adoption adoption;
  for (const Posting& posting : postings.entries) {
    const auto* const found = std::get_if<OrderFound>(&posting);
    if (found != nullptr && found->ticket.pair < pair_count())
      working_[found->ticket.pair].to_adopt.push_back(found->ticket.role);
  }
  is_posting_ = true;
  for (const Posting& posting : postings.entries) post(posting, adoption);
  finish(adoption);
  is_posting_ = false;
  if (!postings.bookmark.empty()) actions_.records.emplace_back(BookmarkMoved{postings.bookmark});
  for (const int pair : postings.caught_up) {
    if (pair >= pair_count()) continue;
    working_[pair].awaits_history = false;
    if (postings.by_stop_alone) go_on_unread(pair);
    if (postings.entries.empty()) converge(pair);
  }
  for (int pair = 0; !postings.entries.empty() && pair < pair_count(); ++pair) converge(pair);
}

bool Engine::is_caught_up() const {
  return std::ranges::none_of(working_, &Working::awaits_history);
}

/// The plan that asked for the last exit is lost, and so is whether that was meant to be whole.
void Engine::close_as_dust(int pair) {
  const PairState& own = state_.pairs[pair];
  if (!own.holding || !sellable(pair, own.holding->quantity()).is_zero()) return;
  Plan plan = own.plan;
  plan.leave_whole(plan.exit ? plan.exit_tag : -1);
  set_plan(pair, plan);
  close_if_done(pair);
}

/// Whether the order can be one of the position that the books hold, or open the next.
bool Engine::fits(const OrderTicket& found, bool opens) const {
  const auto& holding = state_.pairs[found.pair].holding;
  if (working_[found.pair][found.role] != nullptr || opens == holding.has_value()) return false;
  if (opens) return true;
  return found.role == OrderRole::entry ? side_of(found.pair) == found.side
                                        : found.quantity <= holding->quantity();
}

void Engine::adopt(const OrderFound& found, Adoption& adoption) {
  const OrderTicket& ticket = found.ticket;
  const int pair = ticket.pair;
  if (pair >= pair_count()) return;
  working_[pair].to_adopt.pop_front();
  if (adoption.given_up.contains(pair)) return;
  const PairState& own = state_.pairs[pair];
  const bool is_entry = ticket.role == OrderRole::entry;
  if (is_entry && found.opens.value_or(true)) close_as_dust(pair);
  // The daemon had judged the rest to be dust, at a price that is lost.
  if (found.opens.value_or(false) && own.holding && working_[pair].is_idle() &&
      sellable(pair, own.holding->quantity() * Decimal::from(0.5)).is_zero() &&
      !settings_.terms.on_margin()) {
    close(pair);
  }
  // An addition may have filled just after a stop had sold the rest.
  const bool opens = is_entry && (found.opens.value_or(false) || !own.holding);
  if (!fits(ticket, opens)) {
    if (opens && own.holding && working_[pair].is_idle())
      doubt_coins(pair, own.holding->quantity());
    adoption.given_up.insert(pair);
    handle(OtherDaemon{ticket.client_id});
    return;
  }
  adoption.histories[pair].try_emplace(0, own.held({}));
  ++adoption.orders[pair];
  const Millis signal_time = ticket.time - settings_.timeframe;
  if (is_entry) {
    // The journal may end on the signal of this very entry, which must not be made again.
    Plan plan = own.plan;
    if (plan.entry.signal_time != signal_time || plan.entry.side != ticket.side) plan.entry = {};
    plan.drop_entry();
    // A partial exit that is still wanted was sized for the position without these coins.
    if (!plan.leaves_whole()) plan.exit = false;
    set_plan(pair, plan);
    // So that the strategy is warmed up again, also where the entry has yet to fill.
    if (opens) adoption.histories[pair].try_emplace(signal_time, own.held({}));
    if (opens && found.dust > own.dust) set_dust(pair, found.dust);
  }
  Order& order = create(pair, ticket.role, ticket.quantity, ticket.price);
  const OrderId id = order.ticket.id;
  order.ticket = ticket;
  order.ticket.id = adoption.ids[ticket.id] = id;
  order.tag.clear();
  if (opens) {
    order.signal_time = signal_time;
  } else {
    order.ticket.side = side_of(pair);
  }
  apply(order, OrderEvent::placed, adopted_order);
  handle(OrderAccepted{id, ticket.venue_id});
}

void Engine::adopt(const Fill& fill, Adoption& adoption) {
  const OrderTicket& ticket = order_with(fill.order).ticket;
  const int pair = ticket.pair;
  const PairState& own = state_.pairs[pair];
  PositionHistory& history = adoption.histories[pair];
  history.try_emplace(0, own.held({}));
  handle(fill);
  if (adoption.orders.contains(pair) && own.holding) {
    working_[pair].bid = working_[pair].ask = fill.price.to_double();
    if (ticket.role != OrderRole::entry && !working_[pair].is_sold_later()) close_as_dust(pair);
  }
  history[fill.time] = own.held({});
}

void Engine::adopt(const LevelsFound& found, Adoption& adoption) {
  if (found.pair >= pair_count() || adoption.given_up.contains(found.pair) ||
      !state_.pairs[found.pair].holding)
    return;
  Plan plan = state_.pairs[found.pair].plan;
  if (!found.stop.is_zero()) plan.levels.stop = found.stop.to_double();
  plan.levels.target = found.target.to_double();
  set_plan(found.pair, plan);
}

void Engine::adopt(const UnmarkedSale& sale, Adoption& adoption) {
  const int pair = sale.pair;
  if (pair >= pair_count() || !state_.pairs[pair].holding || !sold_by_hand(pair).is_zero() ||
      (sale.left && adoption.given_up.contains(pair))) {
    return;
  }
  const PairState& own = state_.pairs[pair];
  const Decimal quantity =
      std::min(sale.quantity, own.holding->quantity() - sale.left.value_or(Decimal()))
          .truncated(Decimal::from(settings_.instruments[pair].lot.size()));
  if (!sale.left) {
    // It adds to an earlier doubt, but the same coins are not doubted twice.
    const Decimal most = std::min(std::max(sale.quantity, sale.uncovered), own.holding->quantity());
    doubt_coins(pair, std::min(doubted_coins(pair) + sale.quantity, most));
  } else if (quantity > Decimal() && !sellable(pair, quantity).is_zero()) {
    // The operator had accepted that sale. What they gave as its proceeds is lost.
    const double price = sale.value.to_double() / sale.quantity.to_double();
    adoption.histories[pair].try_emplace(0, own.held({}));
    book_sale(pair, quantity, Decimal::from(price * (1 - settings_.terms.taker_fee)) * quantity,
              sale.time, adopted_order);
    adoption.histories[pair][sale.time] = own.held({});
  }
}

void Engine::finish(Adoption& adoption) {
  for (const auto& [broker_id, id] : adoption.ids) {
    if (id != 0 && !is_final(order_with(id).state))
      actions_.requests.push_back({Request::Kind::query, order_with(id).ticket});
  }
  for (const auto& [pair, orders] : adoption.orders) {
    const PairState& own = state_.pairs[pair];
    PositionHistory& history = adoption.histories[pair];
    PositionHistory& ahead = working_[pair].adopted;
    for (const auto& [time, held] : history) {
      if (time > 0 || ahead.empty()) ahead[time] = held;
    }
    history.erase(0);
    if (state_.last_bar) history.erase(history.upper_bound(*state_.last_bar), history.end());
    if (!history.empty()) {
      actions_.records.emplace_back(HoldingsAdopted{pair, std::move(history)});
      // Until the strategy has been shown the position, it may not know its stop.
      Plan plan = own.plan;
      plan.inherits_stop = own.holding.has_value();
      set_plan(pair, plan);
    }
    const std::string& name = settings_.pairs[pair];
    note("adopted",
         fmt::format("{}: adopted {} order{} with this daemon's mark that the journal lacked; it "
                     "now holds {} {}",
                     name, orders, orders == 1 ? "" : "s",
                     own.holding ? own.holding->quantity().text() : "no", base_asset(name)),
         true);
  }
}

Decimal Engine::doubted_coins(int pair) const {
  const auto& doubted = state_.controls.doubted_coins;
  const auto found = doubted.find(settings_.pairs[pair]);
  return found == doubted.end() ? Decimal() : Decimal::parse(found->second).value();
}

/// No order is placed on them, since the coins that are left may be the operator's own.
void Engine::doubt_coins(int pair, const Decimal& quantity) {
  Controls controls = state_.controls;
  if (quantity.is_zero()) {
    controls.doubted_coins.erase(settings_.pairs[pair]);
  } else {
    controls.doubted_coins[settings_.pairs[pair]] = quantity.text();
  }
  set_controls(controls);
  update_differences();
}

/// The coins are counted now, since those that the stop covers stay the daemon's even if it ends.
void Engine::go_on_unread(int pair) {
  Working& working = working_[pair];
  const auto& holding = state_.pairs[pair].holding;
  const Order* const stop = working[OrderRole::stop];
  if (!holding || stop == nullptr) return;
  working.unread.uncovered = holding->quantity() - stop->remaining() - doubted_coins(pair);
  for (const Order* const order : {working[OrderRole::entry], working[OrderRole::exit]}) {
    if (order != nullptr) working.unread.orders.insert(order->ticket.id);
  }
}

void Engine::doubt_uncovered_coins(int pair) {
  Unread& unread = working_[pair].unread;
  if (unread.uncovered <= Decimal() || !state_.pairs[pair].holding) return;
  const Decimal more =
      unread.uncovered.truncated(Decimal::from(settings_.instruments[pair].lot.size()));
  if (more.is_zero()) return;
  unread.uncovered -= more;
  unread.doubted += more;
  doubt_coins(pair, doubted_coins(pair) + more);
}

void Engine::handle(const NothingSold& event) {
  const Decimal cleared = std::exchange(working_.at(event.pair).unread, {}).doubted;
  const Decimal doubted = doubted_coins(event.pair);
  doubt_coins(event.pair, doubted - std::min(doubted, cleared));
  converge(event.pair);
}

void Engine::handle(const OtherDaemon& event) {
  if (!state_.controls.other_daemon.empty()) return;
  Controls controls = state_.controls;
  controls.other_daemon = event.client_id;
  set_controls(controls);
  note("difference", "entries are blocked, because " + describe_other_daemon(), true);
}

}  // namespace lockstep
