// The part of JournalReader that rebuilds the state in which the last run ended.
#include <algorithm>

#include "backtest/names.hpp"
#include "daemon/engine/strategies.hpp"
#include "daemon/journal/queries/contracts.hpp"
#include "daemon/journal/reader.hpp"
#include "daemon/journal/stored_json.hpp"

namespace lockstep {
namespace {

int pair_index(const Settings& settings, const std::string& pair) {
  const auto found = std::ranges::find(settings.pairs, pair);
  if (found == settings.pairs.end()) {
    throw std::runtime_error("the journal is damaged: its latest epoch lacks " + pair);
  }
  return static_cast<int>(found - settings.pairs.begin());
}

constexpr std::string_view order_columns =
    "o.id, o.client_id, o.pair, o.role, o.quantity, o.price, o.time, o.position_side, o.is_limit, "
    "o.position, o.signal_time, o.state, o.filled, o.tag, o.venue_id, o.stop, o.leverage";
constexpr int after_order_columns = 17;

Order order_of(const Rows& row, const Settings& settings) {
  return {.ticket = {row.integer(0),
                     row.text(1),
                     pair_index(settings, row.text(2)),
                     from_name<OrderRole>(row.text(3)),
                     row.decimal(4),
                     row.decimal(5),
                     row.integer(6),
                     side_named(row.text(7)),
                     row.integer(8) != 0,
                     row.text(14),
                     row.decimal(15),
                     {},
                     row.real(16)},
          .position = row.integer(9),
          .signal_time = row.integer(10),
          .state = from_name<OrderState>(row.text(11)),
          .filled = row.decimal(12),
          .tag = row.text(13)};
}

}  // namespace

RecoveryState JournalReader::recovery_state(const Settings& settings, const EngineState& state) {
  RecoveryState recovery_state{.latest_orders = std::vector<std::string>(settings.pairs.size())};
  if (Rows row = database_.query("SELECT bookmark FROM checkpoint"); row.next())
    recovery_state.bookmark = row.text(0);
  for (Rows rows = database_.query("SELECT pair, max(CAST(venue_id AS INTEGER)) FROM orders "
                                   "WHERE venue_id != '' GROUP BY pair");
       rows.next();) {
    const auto pair = std::ranges::find(settings.pairs, rows.text(0));
    if (pair != settings.pairs.end())
      recovery_state.latest_orders[pair - settings.pairs.begin()] = rows.text(1);
  }
  for (Rows rows =
           database_.query("SELECT client_id, stop FROM orders WHERE venue_id = '' ORDER BY "
                           "working DESC, id DESC LIMIT 1000");
       rows.next();)
    recovery_state.unacknowledged.emplace(rows.text(0), rows.decimal(1));
  for (const auto& [id, order] : state.orders) recovery_state.filled[id] = order.filled;
  for (int pair = 0; pair < std::ssize(state.pairs); ++pair) {
    if (const auto& position = state.pairs[pair].position)
      recovery_state.held[pair] = position->quantity();
  }
  return recovery_state;
}

EngineState JournalReader::engine_state(const Settings& settings) {
  EngineState state{.last_order = database_.integer("SELECT max(id) FROM orders").value_or(0),
                    .cash = Decimal::from(settings.terms.cash),
                    .equity = settings.terms.cash,
                    .closed_trades = database_.integer("SELECT max(id) FROM trades").value_or(0),
                    .pairs = std::vector<PairState>(settings.pairs.size())};
  if (Rows row = database_.query("SELECT bot_id, last_bar, candles, strategies, controls, cash, "
                                 "last_order FROM checkpoint");
      row.next()) {
    state.bot_id = row.text(0);
    state.last_bar = row.maybe_integer(1);
    state.candles = row.integer(2);
    state.strategies = row.blob(3);
    if (row.type(4) != Rows::Type::null) state.controls = from_stored_text<Controls>(row.text(4));
    if (row.type(5) != Rows::Type::null) state.cash = row.decimal(5);
    state.last_order = std::max(state.last_order, row.integer(6));
  }
  if (Rows row = database_.query("SELECT equity, time FROM equity ORDER BY time DESC LIMIT 1");
      row.next()) {
    state.equity = row.real(0) + (settings.terms.cash - terms_at(row.integer(1)).cash);
  }
  for (Rows rows = database_.query("SELECT asset, amount, value FROM outside_fees"); rows.next();) {
    state.outside_fees[rows.text(0)] = {rows.decimal(1), rows.real(2)};
  }
  load_pairs(settings, state);
  load_orders(settings, state);
  load_positions(settings, state);
  if (settings.terms.trades_perpetuals()) load_contracts(settings, state);
  return state;
}

void JournalReader::load_pairs(const Settings& settings, EngineState& state) {
  for (std::size_t index = 0; index < state.pairs.size(); ++index) {
    const std::string& name = settings.pairs[index];
    PairState& pair = state.pairs[index];
    if (Rows row = database_.query("SELECT plan FROM plans WHERE pair = ?", name); row.next()) {
      pair.plan = from_stored_text<Plan>(row.text(0));
    }
    if (Rows row = database_.query(
            "SELECT exit_time, profit FROM trades WHERE pair = ? ORDER BY signal_time DESC LIMIT 1",
            name);
        row.next()) {
      pair.last_exit_time = row.real(0);
      pair.last_profit = row.real(1);
    }
    if (Rows row = database_.query("SELECT quantity FROM dust WHERE pair = ?", name); row.next()) {
      pair.dust = row.decimal(0);
    }
    if (Rows row = database_.query("SELECT close FROM candles WHERE time = ? AND pair = ?",
                                   state.last_bar, name);
        row.next()) {
      pair.last_close = row.real(0);
    }
  }
}

void JournalReader::load_orders(const Settings& settings, EngineState& state) {
  for (Rows rows =
           database_.query(fmt::format("SELECT {} FROM orders o WHERE working", order_columns));
       rows.next();) {
    const OrderId id = rows.integer(0);
    Order& order = state.orders[id] = order_of(rows, settings);
    for (Rows fills = database_.query("SELECT venue_id FROM fills WHERE order_id = ?", id);
         fills.next();) {
      order.fill_ids.insert(fills.text(0));
    }
  }
}

void JournalReader::load_positions(const Settings& settings, EngineState& state) {
  std::map<int, std::deque<JournalledPayment>> payments;
  // Funding moves an isolated margin, of which each exit frees a share, so their order matters.
  const auto pay_before = [&](int pair, std::int64_t fill) {
    for (auto& due = payments[pair]; !due.empty() && due.front().after_fill < fill; due.pop_front())
      state.pairs[pair].position->pay(due.front().payment, settings.terms);
  };
  // CROSS JOIN fixes the order of the tables, so that the few open positions lead.
  for (Rows rows = database_.query(fmt::format(
           "SELECT {}, f.venue_id, f.time, f.quantity, f.price, f.fee, f.fee_asset, f.value,"
           " p.dust_taken, f.realized, f.rate, f.holding_cost, f.fee_value, f.id FROM "
           "open_positions p"
           " CROSS JOIN orders o ON o.position = p.position"
           " CROSS JOIN fills f ON f.order_id = o.id ORDER BY f.id",
           order_columns));
       rows.next();) {
    const Order order = order_of(rows, settings);
    PairState& pair = state.pairs[order.ticket.pair];
    constexpr int first = after_order_columns;
    if (!pair.position) {
      pair.position.emplace(order, settings.pairs[order.ticket.pair], rows.decimal(first + 7));
      payments[order.ticket.pair] = payments_of(*this, order.position);
      for (Rows posted =
               database_.query("SELECT amount FROM financing WHERE position = ?", order.position);
           posted.next();) {
        pair.position->finance(posted.decimal(0));
      }
    }
    const Fill fill{order.ticket.id,
                    rows.text(first),
                    rows.integer(first + 1),
                    rows.decimal(first + 2),
                    rows.decimal(first + 3),
                    rows.decimal(first + 4),
                    rows.text(first + 5),
                    rows.decimal(first + 6),
                    rows.type(first + 8) == Rows::Type::null
                        ? std::nullopt
                        : std::optional(rows.decimal(first + 8)),
                    rows.real(first + 9),
                    rows.decimal(first + 10),
                    rows.real(first + 11)};
    pay_before(order.ticket.pair, rows.integer(first + 12));
    pair.position->book(order, fill, terms_at(fill.time));

    Rows close = database_.query(
        "SELECT close FROM candles WHERE time >= ? AND pair = ? ORDER BY time DESC LIMIT 1",
        pair.position->trip().trade.entry_time, settings.pairs[order.ticket.pair]);
    pair.last_close = close.next() ? close.real(0) : fill.price.to_double();
  }
  for (const auto& [pair, rest] : payments) pay_before(pair, end_of_time);
}

void JournalReader::load_contracts(const Settings& settings, EngineState& state) {
  if (Rows row = database_.query(
          "SELECT contract_progress FROM checkpoint WHERE contract_progress NOT NULL");
      row.next())
    state.contract_progress = from_stored_text<ContractProgress>(row.text(0));
  for (std::size_t pair = 0; pair < state.pairs.size(); ++pair) {
    const std::string& name = settings.pairs[pair];
    state.pairs[pair].history = payment_history(*this, name, settings.timeframe);
    if (const auto stated = stated_tiers(*this, name); !stated.empty())
      state.pairs[pair].stated_tiers = stated.rbegin()->second;
  }
}

bool JournalReader::was_interrupted() {
  return database_.integer("SELECT kind != 'stopped' FROM notices ORDER BY id DESC LIMIT 1") == 1;
}

bool JournalReader::has_working_entry() {
  return database_.integer("SELECT 1 FROM orders WHERE working AND role = 'entry'").has_value();
}

bool JournalReader::has_failed_strategy() {
  return database_.integer(
             "SELECT EXISTS (SELECT 1 FROM epochs) AND (coalesce(length(strategies), 0) = 0 OR"
             " (SELECT kind FROM notices WHERE kind IN (?1, ?2) ORDER BY id DESC LIMIT 1) IS ?1)"
             " FROM checkpoint",
             strategy_failed, strategy_recovered) == 1;
}

std::vector<Signal> JournalReader::ordered_signals(Millis before) {
  std::vector<Signal> signals;
  for (Rows rows = database_.query(
           "SELECT pair, signal_time FROM orders WHERE signal_time < ? AND (id IN (SELECT position"
           " FROM open_positions) OR (working AND id = position))",
           before);
       rows.next();) {
    signals.emplace_back(rows.text(0), rows.integer(1));
  }
  return signals;
}

}  // namespace lockstep
