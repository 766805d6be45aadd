#include "daemon/journal/queries/evidence.hpp"

#include <algorithm>
#include <ranges>

#include "daemon/journal/queries/contracts.hpp"
#include "data/pair.hpp"

namespace lockstep {

Evidence::Evidence(JournalReader& journal, const Signal& signal, Millis end,
                   std::int64_t last_payment) {
  Database& database = journal.database();
  const auto& [pair, time] = signal;
  if (Rows row = database.query("SELECT exit_time, profit FROM trades WHERE pair = ? AND "
                                "signal_time < ? ORDER BY signal_time DESC LIMIT 1",
                                pair, time);
      row.next()) {
    before = {.last_exit_time = row.real(0), .last_profit = row.real(1)};
  }
  Millis closed = time;
  if (Rows row = database.query(
          "SELECT exit_time, dust_taken + 0 FROM trades WHERE pair = ? AND signal_time = ?", pair,
          time);
      row.next()) {
    closed = row.integer(0);
    dust_taken = row.real(1);
  }
  load_entries(database, signal, closed);
  if (entries.contains(time)) {
    load_orders(database, entries.at(time).order, pair);
    load_payments(journal, entries.at(time).order, last_payment);
  }
  if (!orders.empty() && orders.front().leverage > 0)
    shown = journal.positions_shown(pair, time, end);
  share_out_exits();
  for (Rows rows = database.query(
           "SELECT time, lapse, late FROM equity WHERE time >= ? AND time < ? AND lapse != ''",
           time, end);
       rows.next();) {
    lapses[rows.integer(0)] = {from_name<Cause>(rows.text(1)), rows.integer(2) != 0};
  }
}

bool has_adopted_orders(JournalReader& journal, std::int64_t trade) {
  return journal.database()
      .integer(
          "SELECT 1 FROM trades t CROSS JOIN orders o ON o.position = t.position CROSS JOIN "
          "order_events e ON e.order_id = o.id WHERE t.id = ? AND e.note = ?",
          trade, std::string_view(adopted_order))
      .has_value();
}

void Evidence::load_entries(Database& journal, const Signal& signal, Millis until) {
  for (Rows rows = journal.query("SELECT signal_time, free_cash, free_slots, equity, weight, "
                                 "sized, order_id, cause, reason, lot, rate, backing"
                                 " FROM entries WHERE pair = ?1 AND signal_time BETWEEN ?2 AND ?3 "
                                 "AND adds = (signal_time > ?2)",
                                 signal.first, signal.second, until);
       rows.next();) {
    LiveEntry& entry = entries[rows.integer(0)];
    entry = {
        .buying_power = {rows.real(1), rows.real(2), rows.real(3), rows.real(4), rows.figure(10)},
        .sized = rows.real(5),
        .lot = rows.real(9),
        .order = rows.integer(6),
        .reason = rows.text(8),
        .backing = rows.real(11)};
    if (!rows.text(7).empty()) entry.cause = from_name<Cause>(rows.text(7));
  }
}

void Evidence::load_events(Database& journal, LiveOrder& order) {
  std::optional<OrderIncident> doubt;
  for (Rows rows = journal.query(
           "SELECT event, time, note, state FROM order_events WHERE order_id = ? ORDER BY id",
           order.id);
       rows.next();) {
    const auto event = from_name<OrderEvent>(rows.text(0));
    const OrderIncident now{Cause::rejection, rows.integer(1), rows.integer(1), rows.text(2)};
    order.was_called_off = order.was_called_off || event == OrderEvent::cancel_sent;
    if (is_final(from_name<OrderState>(rows.text(3))))
      order.ended = std::min(order.ended, now.last);
    if (event == OrderEvent::contact_lost) {
      if (!doubt)
        doubt = {Cause::downtime, now.first, now.last, "an order was in doubt: " + now.note};
    } else if (doubt) {
      doubt->last = now.last;
      incidents.push_back(std::move(*doubt));
      doubt.reset();
    } else if (order.role != OrderRole::entry && event != OrderEvent::placed && !now.note.empty()) {
      incidents.push_back(now);
    }
  }
}

void Evidence::load_orders(Database& journal, OrderId position, const std::string& pair) {
  for (Rows rows = journal.query(
           "SELECT id, role, time, price + 0, quantity + 0, leverage FROM orders WHERE "
           "position = ? ORDER BY id",
           position);
       rows.next();) {
    orders.push_back({rows.integer(0), from_name<OrderRole>(rows.text(1)), rows.integer(2),
                      rows.real(3), rows.real(4), rows.real(5)});
    load_events(journal, orders.back());
  }
  for (Rows rows = journal.query(
           "SELECT f.time, o.id, o.role, o.price + 0, f.quantity + 0, f.value / "
           "(f.quantity + 0.0), f.fee_value,"
           " iif(f.fee_asset = ? AND o.role = 'entry', f.fee + 0, 0), f.rate, o.tag IN (?, ?), "
           "o.tag, f.holding_cost + 0"
           " FROM orders o CROSS JOIN fills f ON f.order_id = o.id WHERE o.position "
           "= ? ORDER BY f.time, f.id",
           base_asset(pair), std::string_view(operators_exit), std::string_view(sale_by_hand),
           position);
       rows.next();) {
    fills.push_back({rows.integer(0), rows.integer(1), from_name<OrderRole>(rows.text(2)),
                     rows.real(3), rows.real(4), rows.real(5), rows.real(6), rows.real(7),
                     rows.real(8)});
    if (rows.integer(9) != 0) fills.back().forced_by = Cause::operator_action;
    fills.back().reason = forced_reason(rows.text(10));
    if (const auto& reason = fills.back().reason)
      fills.back().forced_by =
          reason == ExitReason::closeout ? Cause::margin_closeout : Cause::liquidation;
    holding_cost += rows.real(11);
  }
  if (Rows row = journal.query("SELECT total(amount) FROM financing WHERE position = ?", position);
      row.next()) {
    holding_cost -= row.real(0);
  }
}

/// The fee of a liquidation joins that of its last fill.
void Evidence::load_payments(JournalReader& journal, OrderId position, std::int64_t last_payment) {
  const auto latest_first = std::views::reverse(fills);
  const auto liquidated = std::ranges::find(latest_first, Cause::liquidation, &LiveFill::forced_by);
  for (const auto& [id, payment, after_fill] : payments_of(journal, position)) {
    if (id > last_payment) break;
    const double amount = payment.amount.to_double();
    if (payment.cause == Payment::For::funding) {
      funding += amount;
    } else {
      (liquidated != latest_first.end() ? liquidated->fee : holding_cost) -= amount;
    }
  }
}

/// Sets each exit's share. What the last exit left is dust, which counts as sold with it.
void Evidence::share_out_exits() {
  double held = dust_taken;
  LiveFill* last = nullptr;
  for (LiveFill& fill : fills) {
    if (fill.role == OrderRole::entry) {
      held += fill.quantity - fill.fee_in_coins;
    } else {
      fill.share = fill.quantity / held;
      held -= fill.quantity;
      last = &fill;
    }
  }
  if (last != nullptr) last->share = 1;
}

std::vector<LiveFill> Evidence::fills_in(Millis candle, Millis previous) const {
  return {std::ranges::upper_bound(fills, previous, {}, &LiveFill::time),
          std::ranges::upper_bound(fills, candle, {}, &LiveFill::time)};
}

const LiveOrder* Evidence::order(OrderId id) const {
  const auto found = std::ranges::lower_bound(orders, id, {}, &LiveOrder::id);
  return found != orders.end() && found->id == id ? &*found : nullptr;
}

const Lapse* Evidence::lapse_in(Millis candle) const {
  const auto found = lapses.find(candle);
  return found == lapses.end() ? nullptr : &found->second;
}

}  // namespace lockstep
