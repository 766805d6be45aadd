#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "daemon/briefing.hpp"
#include "daemon/engine/engine.hpp"
#include "daemon/epochs.hpp"
#include "daemon/journal/journal.hpp"

namespace lockstep {

/// Carries out the engine's actions, and so keeps the rule that all recovery rests on: an order is
/// in the journal, synced, before the broker hears of it. It needs no event loop.
class Trader {
 public:
  /// It is given what every client id starts with.
  using MakeBroker = std::function<std::shared_ptr<Broker>(const std::string&, Broker::Sink)>;
  /// Told of each record once it is committed.
  using Observer = std::function<void(const Record&)>;

  /// Continues from the journal, whose latest epoch has these settings.
  Trader(Journal& journal, JournalReader& reader, const Settings& settings,
         const RiskLimits& limits, ColumnFiles columns, const MakeBroker& make_broker,
         Observer observer = {}, Strategies::Make make_strategies = strategies_in_process);
  Trader(const Trader&) = delete;
  Trader& operator=(const Trader&) = delete;
  ~Trader() = default;

  /// Settles the orders that the last run left working. Call it first.
  void recover(const VenueRules& rules);
  /// These number the pairs as feed_pairs() does.
  void on_bar(const Bar& fed, const std::function<void(Millis open)>& decided = {});
  void on_quote(const Quote& quote);
  void on_closed(int pair);
  void on_rules(const VenueRules& rules);
  void when_settled(const std::function<void()>& go_on) { broker_->when_settled(go_on); }
  /// Returns what was done, once that is synced. Throws an InputError for what cannot be.
  std::string instruct(const Instruction& instruction);
  /// One that differs from the latest in its parameters and pair list alone.
  void begin_epoch(JournalReader& reader, const Epoch& epoch,
                   const PrepareTakeover& prepare = prepare_takeover);
  void set_limits(const RiskLimits& limits) { engine_.set_limits(limits); }

  /// Bars that change no plan wait for the next commit, so that a catch-up or a replay is not
  /// held to one transaction a candle. One that is lost is fetched and decided again, the same way.
  bool has_unwritten() const { return !unwritten_.empty(); }
  void flush(Journal::Durability durability = Journal::Durability::written);

  const Engine& engine() const { return engine_; }

 private:
  void pass_rates();
  void perform(Actions actions);
  void receive(const BrokerEvent& event);
  void send(const Request& request);
  bool withhold(const Request& request);

  Journal& journal_;
  Briefer briefer_;
  Engine engine_;
  Observer observer_;
  std::vector<Record> unwritten_;
  std::deque<BrokerEvent> inbox_;
  bool performing_ = false;
  bool had_room_ = true;
  std::shared_ptr<Broker> broker_;
};

}  // namespace lockstep
