#include "backtest/validation/search_record.hpp"

#include <algorithm>
#include <cstring>

#include "backtest/validation/statistics/statistics.hpp"
#include "base/error.hpp"
#include "base/system/data_folder.hpp"
#include "base/time/time.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr int record_application_id = 0x4C535352;  // "LSSR"
constexpr int record_format = 1;

constexpr const char* record_tables = R"(
  CREATE TABLE IF NOT EXISTS searches (
    id TEXT PRIMARY KEY, command TEXT NOT NULL, made INTEGER NOT NULL,
    strategy TEXT NOT NULL, strategy_file TEXT NOT NULL, param_names TEXT NOT NULL,
    searched_from INTEGER NOT NULL, searched_to INTEGER NOT NULL, holdout_to INTEGER NOT NULL,
    trials REAL NOT NULL, finished INTEGER NOT NULL, first_date INTEGER NOT NULL,
    moves TEXT NOT NULL, plain_luck BLOB NOT NULL, active_luck BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS sweeps (digest TEXT PRIMARY KEY) WITHOUT ROWID;)";

fs::path with_its_folder(const fs::path& file) {
  std::error_code shows_when_opened;
  create_directories(file.parent_path(), shows_when_opened);
  return file;
}

std::span<const std::byte> bytes_of(const BestScores& scores) {
  return std::as_bytes(std::span(scores.values));
}

BestByLuck luck_in(const Rows& rows, int column) {
  BestByLuck luck;
  for (BestScores* scores : {&luck.plain, &luck.active}) {
    const std::vector<std::byte> bytes = rows.blob(column++);
    if (bytes.size() != bytes_of(*scores).size())
      throw std::runtime_error("the record of searches is damaged");
    std::memcpy(scores->values.data(), bytes.data(), bytes.size());
  }
  return luck;
}

}  // namespace

std::optional<fs::path> SearchRecord::usual_file() {
  const fs::path own = environment_variable("LOCKSTEP_SEARCHES");
  if (own == "off") return std::nullopt;
  if (!own.empty()) return absolute(own);
  const fs::path folder = user_data_folder();
  if (folder.empty()) throw std::runtime_error("HOME is not set");
  return folder / "searches.db";
}

SearchRecord::SearchRecord(const fs::path& file)
    : database_(with_its_folder(file), Database::Access::write) {
  database_.script("PRAGMA busy_timeout = 60000");
  bool is_new = false;
  database_.transact([&] {
    is_new = database_.integer("SELECT count(*) FROM sqlite_schema") == 0;
    if (is_new) return;
    if (database_.integer("PRAGMA application_id") != record_application_id)
      throw InputError("{} is not a record of searches", file.string());
    if (database_.integer("PRAGMA user_version") != record_format)
      throw InputError("{} was written by a newer Lockstep", file.string());
  });
  if (!is_new) return;
  database_.script(
      fmt::format("BEGIN IMMEDIATE; PRAGMA application_id = {}; PRAGMA user_version = {};{} COMMIT",
                  record_application_id, record_format, record_tables)
          .c_str());
}

void SearchRecord::put(const RecordedSearch& search) {
  database_.run(
      "INSERT OR REPLACE INTO searches "
      "SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15 WHERE NOT EXISTS "
      "(SELECT 1 FROM searches WHERE id = ?1 AND (finished, trials) > (?11, ?10))",
      search.id, search.command, wall_time(), search.strategy, search.strategy_file,
      search.param_names, search.from, search.to, search.holdout_to, search.trials,
      search.is_finished, search.footprint.first_date, search.footprint.moves,
      bytes_of(search.luck.plain), bytes_of(search.luck.active));
}

void SearchRecord::add_sweep(RecordedSearch sweep, const std::string& digest,
                             const std::function<BestByLuck()>& luck) {
  if (database_.integer("SELECT 1 FROM sweeps WHERE digest = ?", digest)) return;
  sweep.luck = luck();
  database_.transact([&] {
    // Write first: SQLite waits for another writer only if the transaction has not yet read.
    database_.run("INSERT OR IGNORE INTO sweeps VALUES (?)", digest);
    if (database_.integer("SELECT changes()") == 0) return;
    if (Rows rows = database_.query(
            "SELECT trials, plain_luck, active_luck FROM searches WHERE id = ?", sweep.id);
        rows.next()) {
      sweep.trials += rows.real(0);
      sweep.luck.include(luck_in(rows, 1));
    }
    put(sweep);
  });
}

EarlierSearches SearchRecord::beside(const RecordedSearch& search) {
  EarlierSearches earlier{.is_recorded = true};
  Rows rows = database_.query(
      "SELECT searched_from, searched_to, holdout_to, trials, first_date, moves, plain_luck, "
      "active_luck FROM searches WHERE (id != ? OR (finished AND trials > ?)) AND "
      "(strategy = ? OR strategy_file = nullif(?, '') OR param_names = nullif(?, '')) AND "
      "holdout_to > ? AND searched_from < ? ORDER BY id",
      search.id, search.trials, search.strategy, search.strategy_file, search.param_names,
      search.from, search.holdout_to);
  const auto share_of_holdout = [&](Millis from, Millis to) {
    const Millis shared = std::min(to, search.holdout_to) - std::max(from, search.to);
    return shared > 0
               ? static_cast<double>(shared) / static_cast<double>(search.holdout_to - search.to)
               : 0;
  };
  while (rows.next()) {
    if (!search.footprint.shares_a_pair_with({rows.integer(4), rows.text(5)})) continue;
    const Millis from = rows.integer(0);
    const Millis to = rows.integer(1);
    const BestByLuck luck = luck_in(rows, 6);
    // An earlier search of this hold-out's candles counts as a look for each independent trial.
    earlier.holdout_looks +=
        share_of_holdout(to, rows.integer(2)) +
        share_of_holdout(from, to) * independent_trials(luck.plain.mean(), rows.real(3));
    if (from >= search.to || to <= search.from) continue;
    ++earlier.searches;
    earlier.trials += rows.real(3);
    earlier.luck.include(luck);
  }
  return earlier;
}

}  // namespace lockstep
