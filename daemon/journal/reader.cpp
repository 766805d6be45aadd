#include "daemon/journal/reader.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "backtest/names.hpp"
#include "backtest/report/output.hpp"
#include "base/time/time.hpp"
#include "daemon/journal/plan_json.hpp"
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

Candle candle_at(const Rows& row, int first) {
  return {row.integer(first),  row.real(first + 1), row.real(first + 2),
          row.real(first + 3), row.real(first + 4), row.real(first + 5)};
}

PositionState<double> holdings_at(const Rows& row, int column) {
  PositionState<double> held;
  const std::vector<std::byte> bytes = row.blob(column);
  if (bytes.size() != sizeof held) throw std::runtime_error("the journal's holdings are damaged");
  std::memcpy(static_cast<void*>(&held), bytes.data(), sizeof held);
  return held;
}

double side_at(const Rows& row, int column) { return row.text(column) == side_name(-1) ? -1 : 1; }

constexpr std::string_view order_columns =
    "o.id, o.client_id, o.pair, o.role, o.quantity, o.price, o.time, o.position_side, o.is_limit, "
    "o.position, o.signal_time, o.state, o.filled, o.tag, o.venue_id, o.stop";
constexpr int after_order_columns = 16;

Order order_of(const Rows& row, const Settings& settings) {
  return {
      .ticket = {row.integer(0), row.text(1), pair_index(settings, row.text(2)),
                 from_name<OrderRole>(row.text(3)), row.decimal(4), row.decimal(5), row.integer(6),
                 side_at(row, 7), row.integer(8) != 0, row.text(14), row.decimal(15)},
      .position = row.integer(9),
      .signal_time = row.integer(10),
      .state = from_name<OrderState>(row.text(11)),
      .filled = row.decimal(12),
      .tag = row.text(13)};
}

}  // namespace

JournalReader::JournalReader(const std::filesystem::path& state_folder)
    : JournalReader(state_folder, journal_file(state_folder)) {}

JournalReader::JournalReader(std::filesystem::path state_folder, const std::filesystem::path& copy)
    : folder_(std::move(state_folder)), database_(copy, Database::Access::read) {}

std::optional<JournalReader> JournalReader::open_if_present(
    const std::filesystem::path& state_folder) {
  const auto file = journal_file(state_folder);
  std::error_code error;
  const bool is_there = exists(file, error);
  if (error) {
    throw InputError("{} cannot be read ({}); run this as the daemon's user, or as root",
                     file.string(), error.message());
  }
  if (!is_there) return std::nullopt;
  JournalReader reader(state_folder);
  if (journal_version(reader.database_, file) == 0) return std::nullopt;
  return reader;
}

JournalReader JournalReader::open_existing(const std::filesystem::path& state_folder) {
  auto reader = open_if_present(state_folder);
  if (!reader)
    throw InputError("{} holds no journal; has a daemon run there?", state_folder.string());
  return std::move(*reader);
}

std::vector<Epoch> JournalReader::epochs(std::int64_t first_id) {
  std::vector<Epoch> epochs;
  for (Rows rows = database_.query(
           "SELECT id, start_time, warmup, settings, due_time, is_promotion FROM epochs "
           "WHERE id >= ? ORDER BY id",
           first_id);
       rows.next();) {
    epochs.push_back({rows.integer(0), rows.integer(1), rows.integer(2),
                      settings_from_json(Json::parse(rows.text(3)), folder_), rows.integer(4),
                      rows.integer(5) != 0, adopted_pairs(rows.integer(0)),
                      shortfall(rows.integer(0))});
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
  for (Rows rows =
           database_.query("SELECT pair, time, open, high, low, close, volume FROM candles "
                           "WHERE time >= ?1 AND time < ?2 AND (?3 OR pair = ?4) ORDER BY time",
                           from, to, series.size() > 1, settings.pairs.front());
       rows.next();) {
    if (const auto place = places.find(rows.text(0)); place != places.end()) {
      series[place->second].candles.push_back(candle_at(rows, 1));
    }
  }
  constexpr Millis longest_hole = 1000;
  for (Series& one : series) {
    revise(one, from, to);
    if (series.size() == 1 ||
        (!one.candles.empty() && one.candles.front().time < from + settings.timeframe))
      continue;
    Rows last = database_.query(
        "SELECT close FROM candles WHERE time < ? AND time >= ? AND pair = ? ORDER BY time DESC "
        "LIMIT 1",
        from, from - longest_hole * settings.timeframe, one.pair);
    if (last.next()) one.close_before = last.real(0);
  }
  return {std::move(series), settings.timeframe};
}

void JournalReader::revise(Series& series, Millis from, Millis to) const {
  const auto end = revisions_.lower_bound({series.pair, std::max(from, to)});
  for (auto revision = revisions_.lower_bound({series.pair, from}); revision != end; ++revision) {
    const Candle& candle = revision->second;
    const auto place = std::ranges::lower_bound(series.candles, candle.time, {}, &Candle::time);
    if (place != series.candles.end() && place->time == candle.time) {
      *place = candle;
    } else {
      series.candles.insert(place, candle);
    }
  }
}

Revisions JournalReader::revisions(Millis from) {
  Revisions found;
  for (Rows rows = database_.query(
           "SELECT pair, time, open, high, low, close, volume FROM revisions WHERE time >= ?",
           from);
       rows.next();) {
    found[{rows.text(0), rows.integer(1)}] = candle_at(rows, 1);
  }
  return found;
}

Series JournalReader::series(const std::string& pair, Millis from, Millis to) {
  const auto before = database_.integer(
      "SELECT time FROM candles WHERE time < ? AND pair = ? ORDER BY time DESC LIMIT 1", from,
      pair);
  Series series{.pair = pair};
  for (Rows rows = database_.query("SELECT time, open, high, low, close, volume FROM candles "
                                   "WHERE time >= ? AND time < ? AND pair = ? ORDER BY time",
                                   before.value_or(from), to, pair);
       rows.next();) {
    series.candles.push_back(candle_at(rows, 0));
  }
  revise(series, before.value_or(from), to);
  return series;
}

std::vector<ColumnSeries> JournalReader::columns(Millis from, Millis to, bool with_late_values) {
  std::vector<ColumnSeries> columns;
  for (Rows rows = database_.query(
           "SELECT name, pair, time, coalesce(iif(?, late_value, NULL), value) FROM column_values "
           "WHERE time >= ? AND time < ? ORDER BY name, pair, time",
           with_late_values, from, to);
       rows.next();) {
    if (columns.empty() || columns.back().name != rows.text(0) ||
        columns.back().pair != rows.text(1)) {
      columns.push_back({rows.text(0), rows.text(1)});
    }
    const bool missing = rows.type(3) == Rows::Type::null;
    columns.back().values.push_back({rows.integer(2), missing ? undefined : rows.real(3)});
  }
  return columns;
}

bool JournalReader::has_late_values(Millis from) {
  return database_
      .integer("SELECT 1 FROM column_values WHERE time >= ? AND late_value NOT NULL LIMIT 1", from)
      .has_value();
}

std::map<std::string, std::vector<TimeSpan>> JournalReader::kept_spans(const TimeSpan& span,
                                                                       Millis timeframe) {
  std::map<std::string, std::vector<TimeSpan>> kept;
  for (Rows rows = database_.query(
           "SELECT pair, time FROM candles WHERE time >= ? AND time < ? ORDER BY time", span.from,
           span.to);
       rows.next();) {
    std::vector<TimeSpan>& own = kept[rows.text(0)];
    const Millis time = rows.integer(1);
    if (own.empty() || own.back().to != time) own.push_back({time, time});
    own.back().to += timeframe;
  }
  return kept;
}

std::optional<Millis> JournalReader::first_candle(const std::string& pair) {
  const auto pruned = database_.integer("SELECT time FROM first_candles WHERE pair = ?", pair);
  const auto kept = database_.integer(
      "SELECT time FROM candles WHERE time < ? AND pair = ? ORDER BY time LIMIT 1",
      pruned.value_or(end_of_time), pair);
  return kept ? kept : pruned;
}

std::optional<Millis> JournalReader::first_candle() {
  return database_.integer(
      "SELECT max((SELECT min(time) FROM candles), pruned_before) FROM checkpoint");
}

PositionHistory JournalReader::positions_shown(const std::string& pair, Millis from, Millis to) {
  PositionHistory history;
  for (Rows rows = database_.query(
           "SELECT time, held FROM holdings WHERE pair = ?1 AND time < ?3 AND time >= coalesce("
           "(SELECT max(time) FROM holdings WHERE pair = ?1 AND time <= ?2), 0)",
           pair, from, to);
       rows.next();) {
    history[rows.integer(0)] = holdings_at(rows, 1);
  }
  return history;
}

PositionHistory JournalReader::positions_held(const std::string& pair, Millis from, Millis to,
                                              std::int64_t epoch) {
  PositionHistory history = positions_shown(pair, from, to);
  for (Rows rows = database_.query(
           "SELECT time, last_bar, held FROM adopted_holdings WHERE pair = ? AND epoch <= ? AND "
           "time < ? ORDER BY epoch, time",
           pair, epoch, to);
       rows.next();) {
    const Millis time = rows.integer(0);
    history.erase(history.lower_bound(time), history.upper_bound(std::max(time, rows.integer(1))));
    history[time] = holdings_at(rows, 2);
  }
  return history;
}

std::set<std::string> JournalReader::adopted_pairs(std::int64_t epoch) {
  std::set<std::string> pairs;
  // A journal is also read before it is migrated.
  if (database_.integer("PRAGMA user_version") < 3) return pairs;
  for (Rows rows = database_.query("SELECT pair FROM adopted_holdings WHERE epoch = ?", epoch);
       rows.next();) {
    pairs.insert(rows.text(0));
  }
  return pairs;
}

std::string JournalReader::shortfall(std::int64_t epoch) {
  if (database_.integer("PRAGMA user_version") < 3) return "";
  Rows row = database_.query("SELECT shortfall FROM epochs WHERE id = ?", epoch);
  return row.next() ? row.text(0) : "";
}

AccountSettings JournalReader::terms_at(Millis time) {
  Rows row = database_.query(
      "SELECT json_extract(settings, '$.terms') FROM epochs WHERE start_time <= ? OR id = 1 "
      "ORDER BY id DESC LIMIT 1",
      time);
  if (!row.next()) throw std::runtime_error("the journal is damaged: it has no epoch");
  return terms_from_json(Json::parse(row.text(0)));
}

std::string JournalReader::account() {
  Rows row =
      database_.query("SELECT coalesce(json_extract(controls, '$.account'), '') FROM checkpoint");
  return row.next() ? std::string(row.text(0)) : "";
}

Resumption JournalReader::resumption(const Settings& settings, const EngineState& state) {
  Resumption resumption{.latest_orders = std::vector<std::string>(settings.pairs.size())};
  if (Rows row = database_.query("SELECT bookmark FROM checkpoint"); row.next())
    resumption.bookmark = row.text(0);
  for (Rows rows = database_.query("SELECT pair, max(CAST(venue_id AS INTEGER)) FROM orders "
                                   "WHERE venue_id != '' GROUP BY pair");
       rows.next();) {
    const auto pair = std::ranges::find(settings.pairs, rows.text(0));
    if (pair != settings.pairs.end())
      resumption.latest_orders[pair - settings.pairs.begin()] = rows.text(1);
  }
  for (const auto& [id, order] : state.orders) resumption.filled[id] = order.filled;
  for (int pair = 0; pair < std::ssize(state.pairs); ++pair) {
    if (const auto& holding = state.pairs[pair].holding)
      resumption.held[pair] = holding->quantity();
  }
  return resumption;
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
    if (row.type(4) != Rows::Type::null) nlohmann::json::parse(row.text(4)).get_to(state.controls);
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
  load_holdings(settings, state);
  return state;
}

void JournalReader::load_pairs(const Settings& settings, EngineState& state) {
  for (std::size_t index = 0; index < state.pairs.size(); ++index) {
    const std::string& name = settings.pairs[index];
    PairState& pair = state.pairs[index];
    if (Rows row = database_.query("SELECT plan FROM plans WHERE pair = ?", name); row.next()) {
      pair.plan = nlohmann::json::parse(row.text(0)).get<Plan>();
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

void JournalReader::load_holdings(const Settings& settings, EngineState& state) {
  // CROSS JOIN fixes the order of the tables, so that the few open positions lead.
  for (Rows rows = database_.query(fmt::format(
           "SELECT {}, f.venue_id, f.time, f.quantity, f.price, f.fee, f.fee_asset, f.value,"
           " p.dust_taken, f.realized, f.rate, f.holding_cost, f.fee_value FROM open_positions p"
           " CROSS JOIN orders o ON o.position = p.position"
           " CROSS JOIN fills f ON f.order_id = o.id ORDER BY f.id",
           order_columns));
       rows.next();) {
    const Order order = order_of(rows, settings);
    PairState& pair = state.pairs[order.ticket.pair];
    constexpr int first = after_order_columns;
    if (!pair.holding) {
      pair.holding.emplace(order, settings.pairs[order.ticket.pair], rows.decimal(first + 7));
      for (Rows posted =
               database_.query("SELECT amount FROM financing WHERE position = ?", order.position);
           posted.next();) {
        pair.holding->finance(posted.decimal(0));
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
    pair.holding->book(order, fill, terms_at(fill.time));

    Rows close = database_.query(
        "SELECT close FROM candles WHERE time >= ? AND pair = ? ORDER BY time DESC LIMIT 1",
        pair.holding->trip().trade.entry_time, settings.pairs[order.ticket.pair]);
    pair.last_close = close.next() ? close.real(0) : fill.price.to_double();
  }
}

std::vector<NamedTrade> JournalReader::trades(std::int64_t after_id) {
  std::vector<NamedTrade> trades;
  for (Rows rows = database_.query(
           "SELECT pair, signal_time, entry_time, exit_time, entry_price, exit_price, quantity, "
           "fees, profit, exit_reason, side, id, entry_tag, exit_tag FROM trades WHERE id > ? "
           "ORDER BY id",
           after_id);
       rows.next();) {
    trades.push_back({rows.text(0),
                      {0, rows.integer(1), rows.integer(2), rows.integer(3), rows.real(4),
                       rows.real(5), rows.real(6), rows.real(7), rows.real(8),
                       from_name<ExitReason>(rows.text(9)), side_at(rows, 10)},
                      rows.integer(11),
                      rows.text(12),
                      rows.text(13)});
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
