#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/temporary_folder.hpp"
#include "daemon/config/config.hpp"
#include "daemon/journal/reader.hpp"
#include "daemon/simulation/network.hpp"
#include "daemon/trader.hpp"
#include "exchange/venues.hpp"

namespace lockstep::test {

/// What a candle can ask of tests/strategies/obedient.hpp.
struct Cue {
  bool enter = false;
  bool exit = false;
  bool add = false;
  bool halve = false;
  double limit = 0;  ///< It rests for two candles.
  double stop = 0;
  double target = 0;
  bool go_short = false;

  Candle as_candle(Millis time, double close) const;
};

struct Stage {
  std::vector<std::string> pairs{"AAA/USDT"};
  Instrument instrument{Step::of(0.01), Step::of(0.001), 0.001, 5};
  Terms terms{.cash = 1000, .stake = 100};
  RiskLimits limits;
  /// The key and the balances are filled in: the daemon's cash, and `own` beside it.
  sim::AccountOptions account;
  std::map<std::string, Decimal> own;
  std::uint32_t seed = 1;
  /// A planted fault: a new order reaches the disk only with the next commit, after it has left.
  bool journal_after_sending = false;
  StrategyChoice strategy;  ///< By default the one that obeys cues.
  std::string venue = "binance";
  std::string currency;
  /// The keys are filled in.
  AccountConfig timing{.recv_window = 2000, .give_up_after = 6000, .reconcile_every = 5000};
};

/// The real engine, journal and adapter against a simulated account, in simulated time.
/// Candles are an hour long, and market time runs ten times as fast as the wall clock within one.
class Rehearsal {
 public:
  explicit Rehearsal(Stage stage);
  ~Rehearsal();
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;

  void start();
  /// As SIGKILL would. The market and the venue go on.
  void kill();
  bool is_running() const { return process_ != nullptr; }

  void wait(Millis wall_time);
  /// The ask is a tick higher.
  void quote(int pair, double bid);
  void quote(int pair, double bid, double ask);
  /// The venue's market, of which the daemon is told.
  void set_open(int pair, bool is_open);
  /// Closes a candle for every pair, at its latest bid.
  void close(const std::vector<Cue>& cues);
  void close_with(const std::vector<Candle>& candles);
  /// Runs and journals an evaluation, and returns its result.
  Json evaluate(const EvaluationConfig& config, const PairCandles& refetched);
  std::string instruct(const Instruction& instruction);

  /// Only while the daemon is down.
  void replace_account(const sim::AccountOptions& options);

  /// A request of the account's owner, such as "POST order?symbol=...". Throws unless it succeeds.
  Json by_hand(std::string_view method, const std::string& call, const std::string& body = {});
  /// The same for a GET, which may be of market data.
  Json ask(const std::string& call);
  const Engine& engine() const;
  JournalReader& journal() { return *reader_; }
  const Stage& stage() const { return stage_; }
  const Settings& settings() const { return settings_; }

  Dice dice;
  Weather weather;
  std::unique_ptr<sim::Account> account;
  /// Asked before and after each journal write and each send.
  std::function<bool()> crashes_here = [] { return false; };
  /// How long after such a crash it starts again.
  std::function<Millis()> downtime = [] { return 100; };
  bool disk_is_full = false;
  bool feed_is_silent = false;

 private:
  struct Process;
  class FragileJournal;

  template <class Action>
  void guarded(const Action& action);
  void may_crash() const;
  void tick(const std::weak_ptr<bool>& alive);
  void deliver_bars();
  void read_rules();
  Millis market_time() const;

  Stage stage_;
  TemporaryFolder folder_;
  Settings settings_;
  VenueConfig venue_;
  AccountConfig keys_;
  VenueRules rules_;
  Agenda agenda_;
  std::vector<Bar> bars_;
  std::vector<double> bids_;
  std::set<int> closed_;
  Millis candle_began_;  ///< By the wall clock.
  std::unique_ptr<JournalReader> reader_;
  std::unique_ptr<Process> process_;
};

}  // namespace lockstep::test
