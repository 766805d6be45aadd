#include "daemon/journal/journal.hpp"

#include <algorithm>

#include "backtest/names.hpp"
#include "daemon/journal/pruning.hpp"
#include "daemon/journal/schema.hpp"
#include "daemon/journal/stored_json.hpp"
#include "data/conversion.hpp"

namespace lockstep {
namespace {

void insert_candle(Database& database, const std::string& pair, const Candle& candle) {
  database.run("INSERT INTO candles VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
               candle.time, pair, candle.open, candle.high, candle.low, candle.close,
               candle.volume);
}

void insert_mark(Database& database, const std::string& pair, const Candle& mark) {
  database.run("INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", pair,
               mark.time, mark.open, mark.high, mark.low, mark.close);
}

/// `candle` is the open of the candle that they came with.
void insert_rates(Database& database, const std::string& pair, std::span<const FundingRate> rates,
                  Millis candle = 0) {
  for (const FundingRate& settled : rates) {
    database.run("INSERT INTO funding_rates VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", pair,
                 settled.time, std::max(settled.time, candle), settled.rate, settled.mark);
  }
}

/// SQLite stores an undefined value as null.
void insert_columns(Database& database, const Settings& settings, Millis time,
                    std::span<const double> values) {
  const NameList names = settings.strategy.module->columns;
  for (std::size_t index = 0; index < values.size(); ++index) {
    database.run("INSERT INTO column_values VALUES (?, ?, ?, ?, NULL) ON CONFLICT DO NOTHING", time,
                 settings.pairs[index / names.size()],
                 std::string_view(names[index % names.size()]), values[index]);
  }
}

std::span<const std::byte> bytes_of(const PositionState<double>& held) {
  return std::as_bytes(std::span(&held, 1));
}

void add_capital(Database& database, const Decimal& capital) {
  std::optional<std::string> cash;
  Controls controls;
  if (Rows row = database.query("SELECT cash, coalesce(controls, '{}') FROM checkpoint");
      row.next()) {
    if (row.type(0) != Rows::Type::null) cash = (row.decimal(0) + capital).text();
    controls = from_stored_text<Controls>(row.text(1));
  }
  for (double* const mark : {&controls.peak_equity, &controls.day_equity}) {
    if (*mark != 0) *mark += capital.to_double();
  }
  database.run("UPDATE checkpoint SET cash = ?, controls = ?", cash, stored_text(controls));
}

/// Writes each kind of Record into its tables.
struct RecordWriter {
  Database* database;
  const Settings* settings;
  Millis now;

  const std::string& name(std::size_t pair) const { return settings->pairs[pair]; }

  void operator()(const BarDecided& record) const {
    const Bar& bar = record.bar;
    for (std::size_t pair = 0; pair < settings->pairs.size(); ++pair) {
      if (const auto& candle = bar.candles[pair]) insert_candle(*database, name(pair), *candle);
    }
    for (std::size_t pair = 0; pair < bar.cells.size(); ++pair) {
      const ContractCell& cell = bar.cells[pair];
      const ContractBar& contract = bar.contracts[pair];
      for (const Candle& mark : contract.skipped_marks) insert_mark(*database, name(pair), mark);
      if (bar.candles[pair]) {
        insert_mark(*database, name(pair),
                    {bar.time, cell.mark_open, cell.mark_high, cell.mark_low, cell.mark_close});
      } else if (contract.mark) {
        insert_mark(*database, name(pair), *contract.mark);
      }
      insert_rates(*database, name(pair), contract.funding, bar.time);
    }
    const std::vector<std::string> watched =
        bar.others.empty() ? std::vector<std::string>()
                           : watched_pairs(settings->strategy.module->other_pairs, settings->pairs,
                                           settings->currency);
    for (std::size_t other = 0; other < bar.others.size(); ++other) {
      const Candle& candle = bar.others[other];
      if (candle.time != bar.time) continue;
      insert_candle(*database, watched[other], candle);
    }
    insert_columns(*database, *settings, bar.time, bar.columns);
    for (const auto& [pair, held] : record.holdings)
      database->run("REPLACE INTO holdings VALUES (?, ?, ?)", name(pair), bar.time, bytes_of(held));
    database->run("INSERT INTO equity VALUES (?, ?, ?, ?, ?, ?)", bar.time, record.cash,
                  record.equity, record.lapse ? name_of(record.lapse->cause) : "",
                  record.lapse && record.lapse->is_late,
                  std::as_bytes(std::span(record.decisions)));
    database->run("UPDATE checkpoint SET last_bar = ?, candles = ?", bar.time, record.candles);
  }

  void operator()(const HoldingsAdopted& record) const {
    for (const auto& [time, held] : record.history) {
      database->run(
          "REPLACE INTO adopted_holdings SELECT (SELECT max(id) + 1 FROM epochs), ?, ?, "
          "coalesce(last_bar, 0), ? FROM checkpoint",
          name(record.pair), time, bytes_of(held));
    }
  }

  void operator()(const EntryWeighed& record) const {
    const BuyingPower& power = record.buying_power;
    database->run("REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, '', '', ?, ?, ?)",
                  name(record.pair), record.entry.signal_time, record.entry.adds, power.free_cash,
                  power.free_slots, power.equity, power.weight, record.sized, record.order,
                  record.lot, power.rate, record.backing);
  }

  void operator()(const EntryStopped& record) const {
    database->run("UPDATE entries SET cause = ?, reason = ? WHERE pair = ? AND signal_time = ?",
                  name_of(record.cause), record.reason, name(record.pair), record.signal_time);
  }

  void operator()(const PlanChanged& record) const {
    const Entry& entry = record.plan.entry;
    const bool opens = entry.side != 0 && !entry.adds;
    database->run("REPLACE INTO plans VALUES (?, ?, ?)", name(record.pair),
                  opens ? std::optional(entry.signal_time) : std::nullopt,
                  stored_text(record.plan));
  }

  void operator()(const OrderChanged& record) const {
    const Order& order = record.order;
    const OrderTicket& ticket = order.ticket;
    // An order that was given up as lost may show in the venue's history after all, by that name.
    if (record.event == OrderEvent::placed && record.note == adopted_order) {
      database->run(
          "UPDATE orders SET client_id = client_id || '/lost' WHERE client_id = ? AND venue_id = "
          "''",
          ticket.client_id);
    }
    database->run(
        "INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT (id) DO UPDATE SET state = excluded.state, filled = excluded.filled,"
        " working = excluded.working, venue_id = excluded.venue_id",
        ticket.id, ticket.client_id, order.position, name(ticket.pair), name_of(ticket.role),
        ticket.quantity, ticket.price, ticket.time, order.signal_time, name_of(order.state),
        order.filled, !is_final(order.state), side_name(ticket.side), ticket.is_limit, order.tag,
        ticket.venue_id, ticket.stop, ticket.leverage);
    database->run("INSERT INTO order_events VALUES (NULL, ?, ?, ?, ?, ?, ?)", ticket.id, now,
                  name_of(record.event), name_of(order.state), record.note, record.candle);
  }

  void operator()(const FillBooked& record) const {
    const Fill& fill = record.fill;
    database->run("INSERT INTO fills VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  fill.order, fill.venue_id, fill.time, fill.quantity, fill.price, fill.fee,
                  fill.fee_asset, fill.value(), record.cash_after, record.fee_value,
                  record.fee_rate, record.spread,
                  fill.realized ? std::optional(fill.realized->text()) : std::nullopt, fill.rate,
                  fill.holding_cost, fill.delay);
    database->run("UPDATE checkpoint SET cash = ?", record.cash_after);
    database->run("INSERT INTO open_positions VALUES (?, ?) ON CONFLICT DO NOTHING",
                  record.order.position, record.dust_taken);
  }

  void operator()(const FinancingBooked& record) const {
    database->run("INSERT INTO financing VALUES (NULL, ?, ?, ?)", record.position,
                  record.financing.time, record.financing.amount);
    database->run("UPDATE checkpoint SET cash = ?", record.cash_after);
  }

  void operator()(const PaymentBooked& record) const {
    const Payment& payment = record.payment;
    database->run(
        "INSERT INTO payments SELECT NULL, nullif(?, 0), ?, ?, ?, ?, ?, ?, coalesce(max(id), 0) "
        "FROM fills",
        record.position, name(payment.pair), payment.time, name_of(payment.cause), payment.amount,
        payment.venue_id, record.cash_after);
    database->run("UPDATE checkpoint SET cash = ?", record.cash_after);
    // Only a position that has closed has a trade.
    const double amount = payment.amount.to_double();
    const bool is_funding = payment.cause == Payment::For::funding;
    database->run(
        "UPDATE trades SET profit = profit + ?, funding = funding + ?, fees = fees - ? WHERE "
        "position = ?",
        amount, is_funding ? amount : 0.0, is_funding ? 0.0 : amount, record.position);
  }

  void operator()(const MarginTiersStated& record) const {
    database->run(
        "REPLACE INTO margin_tiers SELECT ?, coalesce(last_bar + ?, (SELECT max(start_time) FROM "
        "epochs)), ? FROM checkpoint",
        name(record.pair), settings->timeframe, to_text(stored_tiers(record.tiers)));
  }

  void operator()(const ContractProgress& record) const {
    database->run("UPDATE checkpoint SET contract_progress = ?", stored_text(record));
  }

  void operator()(const BookmarkMoved& record) const {
    database->run("UPDATE checkpoint SET bookmark = ?", record.bookmark);
  }

  void operator()(const DustChanged& record) const {
    database->run("REPLACE INTO dust VALUES (?, ?)", name(record.pair), record.dust);
  }

  void operator()(const OutsideFeePaid& record) const {
    database->run("REPLACE INTO outside_fees VALUES (?, ?, ?)", record.asset, record.total.amount,
                  record.total.value);
  }

  void operator()(const ControlsChanged& record) const {
    database->run("UPDATE checkpoint SET controls = ?", stored_text(record.controls));
  }

  void operator()(const TradeClosed& record) const {
    const Trade& trade = record.trade;
    database->run(
        "INSERT INTO trades VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        record.position, name(trade.pair), trade.signal_time, trade.entry_time, trade.exit_time,
        trade.entry_price, trade.exit_price, trade.quantity, trade.fees, trade.profit,
        name_of(trade.reason), side_name(trade.side), record.entry_tag, record.exit_tag,
        record.dust_taken, trade.funding, trade.leverage);
    database->run("DELETE FROM open_positions WHERE position = ?", record.position);
  }

  void operator()(const Notice& notice) const {
    database->run("INSERT INTO notices VALUES (NULL, ?, ?, ?)", now, notice.kind, notice.text);
  }
};

}  // namespace

Journal::Journal(const std::filesystem::path& state_folder)
    : folder_(state_folder),
      lock_(state_folder),
      database_(journal_file(state_folder), Database::Access::write) {
  migrate(database_, journal_file(state_folder));
}

template <class Work>
void Journal::transact(Durability durability, const Work& work) {
  if (durability != durability_) {
    // This cannot be a prepared statement: SQLite may apply this pragma when it is prepared, not
    // when it is run.
    database_.script(durability == Durability::synced ? "PRAGMA synchronous = FULL"
                                                      : "PRAGMA synchronous = NORMAL");
    durability_ = durability;
  }
  ++untidied_commits_;
  with_reserve([&] { database_.transact(work); });
}

template <class Write>
void Journal::with_reserve(const Write& write) {
  try {
    write();
  } catch (const DiskFull&) {
    if (!reserve_ || !reserve_->release()) throw;
    write();
  }
}

void Journal::tidy() {
  constexpr int commits_between = 50;
  if (untidied_commits_ < commits_between) return;
  untidied_commits_ = 0;
  try {
    with_reserve([&] { restart_log(database_); });
  } catch (const DiskFull&) {  // NOLINT(bugprone-empty-catch): the log can stay as it is
  }
}

void Journal::keep_reserve() {
  if (!reserve_) reserve_.emplace(folder_);
  reserve_->claim();
}

void Journal::commit(std::span<const Record> records, const Settings& settings,
                     std::span<const std::byte> strategies, Durability durability) {
  const RecordWriter writer{&database_, &settings, now()};
  transact(durability, [&] {
    for (const Record& record : records) std::visit(writer, record);
    if (!strategies.empty()) database_.run("UPDATE checkpoint SET strategies = ?", strategies);
  });
}

void Journal::keep_columns(const Settings& settings, Millis from, Millis to,
                           const std::function<std::vector<double>(Millis)>& values_before) {
  if (settings.strategy.module->columns.empty()) return;
  transact(Durability::written, [&] {
    for (Millis time = to - settings.timeframe; time >= from; time -= settings.timeframe) {
      insert_columns(database_, settings, time, values_before(time + settings.timeframe));
    }
  });
}

void Journal::keep_late_values(std::span<const LateValue> values) {
  transact(Durability::written, [&] {
    for (const LateValue& late : values) {
      database_.run(
          "UPDATE column_values SET late_value = ? WHERE time = ? AND pair = ? AND name = ?",
          late.value, late.time, late.pair, late.name);
    }
  });
}

void Journal::keep_candles(const std::string& pair, std::span<const Candle> candles) {
  transact(Durability::written, [&] {
    for (const Candle& candle : candles) insert_candle(database_, pair, candle);
  });
}

void Journal::keep_contract(const std::string& pair, std::span<const Candle> marks,
                            std::span<const FundingRate> rates) {
  transact(Durability::written, [&] {
    for (const Candle& mark : marks) insert_mark(database_, pair, mark);
    insert_rates(database_, pair, rates);
  });
}

void Journal::begin_epoch(const Epoch& epoch, const Takeover& takeover, const Decimal& capital) {
  transact(Durability::synced, [&] {
    database_.run("INSERT INTO epochs VALUES (?, ?, ?, ?, ?, ?, ?)", epoch.id, epoch.start,
                  epoch.warmup, to_text(settings_json(epoch.settings)), epoch.due,
                  epoch.is_promotion, epoch.shortfall);
    for (const PlanChanged& plan : takeover.plans)
      RecordWriter{&database_, &epoch.settings, now()}(plan);
    if (!capital.is_zero()) add_capital(database_, capital);
    database_.run("UPDATE checkpoint SET strategies = ?", takeover.strategies);
    database_.run("DELETE FROM plans WHERE pair NOT IN (SELECT value FROM json_each(?))",
                  to_text(epoch.settings.pairs));
  });
}

void Journal::add_evaluation(const EvaluationRecord& evaluation) {
  transact(Durability::written, [&] {
    database_.run("INSERT INTO evaluations VALUES (?, ?)", evaluation.id, evaluation.result);
    for (const EvaluationRecord::Match& match : evaluation.matches) {
      if (match.result.empty()) {
        database_.run("DELETE FROM matches WHERE pair = ? AND signal_time = ?", match.pair,
                      match.signal_time);
        continue;
      }
      database_.run(
          "INSERT INTO matches VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
          " evaluation = excluded.evaluation, trade_id = excluded.trade_id, result = "
          "excluded.result",
          evaluation.id, match.pair, match.signal_time, match.trade_id, match.result);
    }
    for (const auto& [pair, candle] : evaluation.revisions) {
      database_.run("REPLACE INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?)", candle.time, pair,
                    candle.open, candle.high, candle.low, candle.close, candle.volume);
    }
    for (const Stamped& equity : evaluation.backtest_equity) {
      database_.run("REPLACE INTO backtest_equity VALUES (?, ?)", equity.time, equity.value);
    }
    database_.run("REPLACE INTO shadow VALUES (1, ?)", evaluation.checkpoint);
  });
}

void Journal::restore_from(Millis time) {
  transact(Durability::written, [&] {
    database_.run("UPDATE checkpoint SET pruned_before = min(pruned_before, ?)", time);
  });
}

bool Journal::prune(Millis horizon) {
  bool has_more = false;
  transact(Durability::written, [&] { has_more = prune_slice(database_, horizon); });
  return has_more;
}

void Journal::keep_round(const RoundRecord& round) {
  transact(Durability::synced, [&] {
    database_.run("REPLACE INTO rounds VALUES (?, ?, ?, ?, ?)", round.id, round.time,
                  name_of(round.state), round.due, round.result);
  });
}

}  // namespace lockstep
