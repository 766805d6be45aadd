#include "daemon/journal/reader.hpp"

#include <algorithm>
#include <map>

#include "backtest/names.hpp"
#include "base/json.hpp"
#include "daemon/journal/schema.hpp"

namespace lockstep {
namespace {

int pair_index(const Settings& settings, const std::string& pair) {
  const auto found = std::ranges::find(settings.pairs, pair);
  if (found == settings.pairs.end()) {
    throw std::runtime_error("the journal is damaged: its latest epoch lacks " + pair);
  }
  return static_cast<int>(found - settings.pairs.begin());
}

}  // namespace

JournalReader::JournalReader(const std::filesystem::path& state_folder)
    : database_(journal_file(state_folder), Database::Access::read) {}

std::optional<JournalReader> JournalReader::open_if_present(
    const std::filesystem::path& state_folder) {
  const auto file = journal_file(state_folder);
  if (!exists(file)) return std::nullopt;
  JournalReader reader(state_folder);
  if (journal_version(reader.database_, file) == 0) return std::nullopt;
  return reader;
}

std::vector<Epoch> JournalReader::epochs(std::int64_t first_id) {
  std::vector<Epoch> epochs;
  for (Rows rows = database_.query(
           "SELECT id, start_time, warmup, settings FROM epochs WHERE id >= ? ORDER BY id",
           first_id);
       rows.next();) {
    epochs.push_back({rows.integer(0), rows.integer(1), rows.integer(2),
                      settings_from_json(Json::parse(rows.text(3)))});
  }
  return epochs;
}

std::optional<Epoch> JournalReader::latest_epoch() {
  const auto id = database_.integer("SELECT max(id) FROM epochs");
  return id ? std::optional(epochs(*id).front()) : std::nullopt;
}

std::optional<Millis> JournalReader::trading_start() {
  return database_.integer("SELECT start_time FROM epochs ORDER BY id LIMIT 1");
}

std::optional<Millis> JournalReader::last_bar() {
  return database_.integer("SELECT last_bar FROM checkpoint");
}

std::optional<Millis> JournalReader::next_candle() {
  const auto epoch = latest_epoch();
  if (!epoch) return std::nullopt;
  const auto bar = last_bar();
  return bar ? *bar + epoch->settings.timeframe : epoch->start;
}

Market JournalReader::market(const Settings& settings, Millis from, Millis to) {
  std::vector<Series> series;
  std::map<std::string, std::size_t> places;
  for (const std::string& pair : settings.pairs) {
    places[pair] = series.size();
    series.push_back({.pair = pair, .instrument = settings.instruments.at(series.size())});
  }
  for (Rows rows = database_.query("SELECT pair, time, open, high, low, close, volume FROM candles "
                                   "WHERE time >= ? AND time < ? ORDER BY time",
                                   from, to);
       rows.next();) {
    if (const auto place = places.find(rows.text(0)); place != places.end()) {
      series[place->second].candles.push_back(
          {rows.integer(1), rows.real(2), rows.real(3), rows.real(4), rows.real(5), rows.real(6)});
    }
  }
  return Market(std::move(series));
}

EngineState JournalReader::engine_state(const Settings& settings) {
  EngineState state{.last_order = database_.integer("SELECT max(id) FROM orders").value_or(0),
                    .cash = Decimal::from(settings.terms.cash),
                    .closed_trades = database_.integer("SELECT max(id) FROM trades").value_or(0),
                    .pairs = std::vector<PairState>(settings.pairs.size())};
  if (Rows row = database_.query("SELECT bot_id, last_bar, candles, strategies FROM checkpoint");
      row.next()) {
    state.bot_id = row.text(0);
    state.last_bar = row.maybe_integer(1);
    state.candles = row.integer(2);
    state.strategies = row.blob(3);
  }
  if (Rows row = database_.query("SELECT cash_after FROM fills ORDER BY id DESC LIMIT 1");
      row.next()) {
    state.cash = row.decimal(0);
  }
  for (Rows rows = database_.query(
           "SELECT pair, enter_signal_time, exit, stop_fraction, target_fraction FROM plans");
       rows.next();) {
    state.pairs[pair_index(settings, rows.text(0))].plan = {
        rows.maybe_integer(1), rows.integer(2) != 0, rows.real(3), rows.real(4)};
  }
  load_orders(settings, state);
  load_holdings(settings, state);
  return state;
}

void JournalReader::load_orders(const Settings& settings, EngineState& state) {
  for (Rows rows =
           database_.query("SELECT id, client_id, pair, role, quantity, price, time, "
                           "position, signal_time, state, filled FROM orders WHERE working");
       rows.next();) {
    const OrderId id = rows.integer(0);
    Order& order = state.orders[id];
    order = {.ticket = {id, rows.text(1), pair_index(settings, rows.text(2)),
                        from_name<OrderRole>(rows.text(3)), rows.decimal(4), rows.decimal(5),
                        rows.integer(6)},
             .position = rows.integer(7),
             .signal_time = rows.integer(8),
             .state = from_name<OrderState>(rows.text(9)),
             .filled = rows.decimal(10)};
    for (Rows fills = database_.query("SELECT venue_id FROM fills WHERE order_id = ?", id);
         fills.next();) {
      order.fill_ids.insert(fills.text(0));
    }
  }
}

void JournalReader::load_holdings(const Settings& settings, EngineState& state) {
  // CROSS JOIN fixes the order of the tables, so that the few open positions lead.
  for (Rows rows = database_.query(
           "SELECT o.pair, o.position, o.signal_time, o.role, o.id, f.venue_id, f.time, f.quantity,"
           " f.price, f.fee FROM open_positions p CROSS JOIN orders o ON o.position = p.position"
           " CROSS JOIN fills f ON f.order_id = o.id ORDER BY f.id");
       rows.next();) {
    PairState& pair = state.pairs[pair_index(settings, rows.text(0))];
    if (!pair.holding) pair.holding.emplace(rows.integer(1), rows.integer(2));
    const Fill fill{rows.integer(4), rows.text(5),    rows.integer(6),
                    rows.decimal(7), rows.decimal(8), rows.decimal(9)};
    pair.holding->book(from_name<OrderRole>(rows.text(3)), fill);

    Rows close = database_.query(
        "SELECT close FROM candles WHERE time >= ? AND pair = ? ORDER BY time DESC LIMIT 1",
        fill.time, rows.text(0));
    pair.last_close = close.next() ? close.real(0) : fill.price.to_double();
  }
}

std::vector<NamedTrade> JournalReader::trades(std::int64_t after_id) {
  std::vector<NamedTrade> trades;
  for (Rows rows = database_.query(
           "SELECT pair, signal_time, entry_time, exit_time, entry_price, exit_price, quantity, "
           "fees, profit, exit_reason, id FROM trades WHERE id > ? ORDER BY id",
           after_id);
       rows.next();) {
    trades.push_back(
        {rows.text(0),
         {0, rows.integer(1), rows.integer(2), rows.integer(3), rows.real(4), rows.real(5),
          rows.real(6), rows.real(7), rows.real(8), from_name<ExitReason>(rows.text(9))},
         rows.integer(10)});
  }
  return trades;
}

std::set<Signal> JournalReader::open_signals() {
  std::set<Signal> signals;
  for (Rows rows = database_.query(
           "SELECT pair, signal_time FROM orders WHERE id IN (SELECT position FROM open_positions)"
           " UNION ALL SELECT pair, signal_time FROM orders WHERE working AND role = 'entry'"
           " UNION ALL SELECT pair, enter_signal_time FROM plans WHERE enter_signal_time NOT NULL");
       rows.next();) {
    signals.emplace(rows.text(0), rows.integer(1));
  }
  return signals;
}

std::set<std::string> JournalReader::busy_pairs() {
  std::set<std::string> pairs;
  for (Rows rows = database_.query(
           "SELECT pair FROM orders WHERE id IN (SELECT position FROM open_positions)"
           " UNION ALL SELECT pair FROM orders WHERE working");
       rows.next();) {
    pairs.insert(rows.text(0));
  }
  return pairs;
}

std::vector<std::byte> JournalReader::shadow_checkpoint() {
  Rows row = database_.query("SELECT checkpoint FROM shadow");
  return row.next() ? row.blob(0) : std::vector<std::byte>{};
}

Json JournalReader::latest_evaluation() {
  Rows row = database_.query("SELECT result FROM evaluations ORDER BY id DESC LIMIT 1");
  return row.next() ? Json::parse(row.text(0)) : Json();
}

}  // namespace lockstep
