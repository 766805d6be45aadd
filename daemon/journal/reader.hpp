#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/system/sqlite.hpp"
#include "daemon/engine/state.hpp"
#include "daemon/epochs/settings.hpp"
#include "data/store/spans.hpp"
#include "kernels/model/market.hpp"
#include "kernels/run.hpp"

namespace lockstep {

/// A trade with its pair's name, which outlives its place in any one list of pairs.
struct NamedTrade {
  std::string pair;
  Trade trade;
  std::int64_t id = 0;  ///< In the journal, for a live trade.
  std::string entry_tag;
  std::string exit_tag;
};

/// A pair, and the candle at whose close its entry was asked for.
using Signal = std::pair<std::string, Millis>;

/// By pair and time.
using Revisions = std::map<Signal, Candle>;

/// A read-only connection to the journal. Each thread has its own.
class JournalReader {
 public:
  explicit JournalReader(const std::filesystem::path& state_folder);
  /// Of a copy of that folder's journal.
  JournalReader(std::filesystem::path state_folder, const std::filesystem::path& copy);

  /// Nothing for a folder in which no daemon has run.
  static std::optional<JournalReader> open_if_present(const std::filesystem::path& state_folder);
  /// Throws an InputError there instead.
  static JournalReader open_existing(const std::filesystem::path& state_folder);

  /// Those from `first_id` on.
  std::vector<Epoch> epochs(std::int64_t first_id);
  std::optional<Epoch> latest_epoch();
  std::optional<Millis> trading_start();
  std::optional<Millis> last_bar();
  /// The open of the first candle that is still to be traded. Nothing before the first epoch.
  std::optional<Millis> next_candle();

  /// From now on this reader gives those candles in place of the kept ones, or beside them.
  void see_instead(Revisions revisions) { revisions_ = std::move(revisions); }
  /// Whether markets that are read through it have the columns' late values.
  void see_late_values(bool does) { sees_late_values_ = does; }
  bool sees_late_values() const { return sees_late_values_; }
  /// Those from that time on.
  Revisions revisions(Millis from);

  /// The kept candles that open in [from, to).
  Market market(const Settings& settings, Millis from, Millis to);

  /// The same for one pair, and its last one before those.
  Series series(const std::string& pair, Millis from, Millis to);
  /// As the strategy was shown them, or with the values that came later in their place.
  std::vector<ColumnSeries> columns(Millis from, Millis to, bool with_late_values);
  bool has_late_values(Millis from);
  /// By pair, the stretches within that span in which none of its candles is missing.
  std::map<std::string, std::vector<TimeSpan>> kept_spans(const TimeSpan& span, Millis timeframe);
  /// The pair's very first, which may since have been pruned.
  std::optional<Millis> first_candle(const std::string& pair);
  /// From here on, none has been.
  std::optional<Millis> first_candle();

  /// What the strategy was shown at the closes of the candles that open in [from, to).
  PositionHistory positions_shown(const std::string& pair, Millis from, Millis to);
  /// The same, put right by what had been adopted from the venue when that epoch began.
  PositionHistory positions_held(const std::string& pair, Millis from, Millis to,
                                 std::int64_t epoch);
  /// See Epoch::adopted. The epoch need not have begun.
  std::set<std::string> adopted_pairs(std::int64_t epoch);

  /// The costs and the capital under which that candle was traded.
  AccountSettings terms_at(Millis time);
  /// `settings` are those of the latest epoch.
  EngineState engine_state(const Settings& settings);
  Resumption resumption(const Settings& settings, const EngineState& state);

  std::vector<NamedTrade> trades(std::int64_t after_id = 0);
  /// The venue's name for the account that it trades. Empty on paper.
  std::string account();
  /// The signals whose positions are open or about to be.
  std::set<Signal> open_signals();
  /// The pairs with an open position or a working order.
  std::set<std::string> busy_pairs();

  /// Empty before the first evaluation.
  std::vector<std::byte> shadow_checkpoint();
  /// Null before the first evaluation.
  Json latest_evaluation();

  const std::filesystem::path& folder() const { return folder_; }
  Database& database() { return database_; }

 private:
  std::string shortfall(std::int64_t epoch);
  void revise(Series& series, Millis from, Millis to) const;
  void load_pairs(const Settings& settings, EngineState& state);
  void load_orders(const Settings& settings, EngineState& state);
  void load_holdings(const Settings& settings, EngineState& state);

  std::filesystem::path folder_;
  Database database_;
  Revisions revisions_;
  bool sees_late_values_ = false;
};

}  // namespace lockstep
