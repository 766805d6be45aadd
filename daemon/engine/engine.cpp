#include "daemon/engine/engine.hpp"

#include <stdexcept>
#include <utility>
#include <variant>

#include "daemon/engine/parts.hpp"

namespace lockstep {
namespace {

/// Hands each kind of BrokerEvent to the parts that it concerns.
struct BrokerDispatch {
  engine::Parts& parts;

  void operator()(const ExecutableQuote& quote) const {
    const int pair = quote.pair;
    const bool has_opened = parts.markets.on_quote(quote);
    parts.sync.on_quote();
    if (parts.stops.watch(pair)) parts.converger.converge(pair);
    const bool was_catching_up = parts.markets.set_catching_up(pair, false);
    if (was_catching_up || has_opened) parts.converger.converge(pair);
    parts.paper_margin.check_at_quotes();
    parts.entries.on_quote(quote);
  }

  void operator()(const AccountSnapshot& snapshot) const {
    for (int pair = 0; pair < parts.markets.count(); ++pair) {
      const bool lack_has_changed = parts.reconciler.compare_coins(pair, snapshot);
      const bool level_is_due = parts.stops.on_snapshot(pair);
      const bool was_refused = parts.refusals.allow_retry(pair);
      if (lack_has_changed || level_is_due || was_refused) parts.converger.converge(pair);
    }
    parts.reconciler.compare_cash_and_orders(snapshot);
  }

  void operator()(const NothingSold& event) const {
    parts.unread.end(event.pair);
    parts.converger.converge(event.pair);
  }

  void operator()(const OrderAccepted& report) const { parts.reports.handle(report); }
  void operator()(const OrderCancelled& report) const { parts.reports.handle(report); }
  void operator()(const OrderRejected& report) const { parts.reports.handle(report); }
  void operator()(const OrderUnknown& report) const { parts.reports.handle(report); }
  void operator()(const CancelRefused& report) const { parts.reports.handle(report); }
  void operator()(const Fill& fill) const {
    parts.reports.handle(fill);
    parts.paper_contracts.on_fill(parts.orders.get(fill.order).ticket, fill);
  }
  void operator()(const StopNotFound& lost) const { parts.planner.resend(lost); }
  void operator()(const AccountNamed& named) const { parts.reconciler.check_account(named); }
  void operator()(const ConnectionStatus& status) const { parts.sync.on_status(status); }
  void operator()(const ExecutionBatch& batch) const { parts.adoption.book(batch); }
  void operator()(const OtherDaemon& other) const { parts.halts.on_other_daemon(other); }
  void operator()(const MarginTiersStated& stated) const {
    parts.markets.on_tiers(stated);
    parts.portfolio.update_liquidation_prices();
  }
  void operator()(const PriceRanges& ranges) const {
    parts.paper_margin.check_along_candle(ranges);
    parts.paper_contracts.on_step(ranges);
  }
};

}  // namespace

Engine::Engine(Settings settings, EngineState state, const RiskLimits& limits,
               Strategies::Make make_strategies, OrderMark mark) {
  if (state.pairs.size() != settings.pairs.size()) {
    throw std::invalid_argument("the saved state does not fit the pairs");
  }
  parts_ = std::make_unique<engine::Parts>(std::move(settings), std::move(state), limits,
                                           std::move(make_strategies), std::move(mark));
  parts_->strategy.restore(parts_->state.strategies);
  for (int pair = 0; pair < parts_->markets.count(); ++pair)
    parts_->markets.restore_tiers(pair, parts_->state.pairs[pair].stated_tiers);
  parts_->portfolio.update_liquidation_prices();
}

Engine::~Engine() = default;

Actions Engine::start(const VenueRules& rules) {
  engine::Parts& parts = *parts_;
  parts.orders.recover();
  parts.stops.recover();
  for (int pair = 0; pair < parts.markets.count(); ++pair) {
    parts.sync.start(pair);
    parts.markets.start(pair, rules.pairs.at(pair), parts.portfolio.last_close(pair),
                        parts.portfolio.position(pair).has_value());
    parts.converger.converge(pair);
  }
  parts.halts.withdraw_entries_without_strategy();
  return parts.outbox.take();
}

Actions Engine::on_bar(const Bar& bar) {
  engine::Parts& parts = *parts_;
  parts.markets.begin_bar(bar);
  parts.queue.clear();
  parts.paper_contracts.pay_funding(bar);
  parts.markets.set_marks(bar, &ContractCell::mark_close);
  parts.portfolio.update_liquidation_prices();
  BarDecided record = parts.decider.decide(bar);
  parts.portfolio.end_bar();
  parts.halts.review_equity(bar.time + parts.markets.timeframe());
  parts.paper_margin.check_at_quotes();
  record.cash = parts.portfolio.cash();
  record.equity = parts.state.equity;
  record.candles = parts.state.candles;
  parts.outbox.record(std::move(record));
  parts.orders.forget_old_orders();
  return parts.outbox.take();
}

Actions Engine::on_mark(const MarkPrice& mark) {
  parts_->markets.set_mark(mark.pair, mark.price);
  parts_->paper_contracts.on_mark(mark);
  return parts_->outbox.take();
}

Actions Engine::on_funding(int pair, const FundingRate& settled) {
  parts_->paper_contracts.on_funding(pair, settled);
  return parts_->outbox.take();
}

Actions Engine::on_broker(const BrokerEvent& event) {
  std::visit(BrokerDispatch{*parts_}, event);
  parts_->entries.release_held_back();
  return parts_->outbox.take();
}

Actions Engine::on_rules(const VenueRules& rules) {
  engine::Parts& parts = *parts_;
  for (int pair = 0; pair < parts.markets.count(); ++pair) {
    const bool has_position = parts.portfolio.position(pair).has_value();
    if (!parts.markets.set_listing(pair, rules.pairs.at(pair), has_position)) continue;
    parts.refusals.allow_retry(pair);
    parts.stops.forget_refused_levels(pair);
    parts.converger.converge(pair);
  }
  return parts.outbox.take();
}

Actions Engine::on_instruction(const Instruction& instruction) {
  std::string done = parts_->commands.carry_out(instruction);
  Actions actions = parts_->outbox.take();
  actions.records.insert(actions.records.begin(),
                         Notice{instruction.guard.empty() ? "operator" : "risk", std::move(done)});
  return actions;
}

Actions Engine::take_over(const Settings& settings, const Takeover& takeover) {
  engine::Parts& parts = *parts_;
  parts.settings.strategy = settings.strategy;
  parts.settings.pair_list = settings.pair_list;
  parts.decider.on_new_epoch();
  for (const Notice& notice : takeover.notices) parts.outbox.record(notice);
  parts.strategy.restore(takeover.strategies);
  for (const auto& [pair, plan] : takeover.plans) {
    parts.plans.set(pair, plan);
    parts.converger.converge(pair);
  }
  parts.halts.withdraw_entries_without_strategy();
  return parts.outbox.take();
}

Actions Engine::on_journal_room(bool has_room) {
  parts_->halts.on_journal_room(has_room);
  return parts_->outbox.take();
}

Actions Engine::on_clock(Millis now) {
  parts_->overdue_exits.on_clock(now);
  parts_->monitor.on_clock(now);
  return parts_->outbox.take();
}

Actions Engine::drain(bool comes_back) {
  parts_->halts.drain(comes_back);
  return parts_->outbox.take();
}

void Engine::set_rate(int pair, double rate) {
  parts_->markets.set_rate(pair, rate);
  parts_->portfolio.set_rate(pair, rate);
}

void Engine::set_turns(std::vector<int> pairs) { parts_->queue.set_turns(std::move(pairs)); }
void Engine::on_closed(int pair) { parts_->markets.set_closed(pair); }
void Engine::set_limits(const RiskLimits& limits) { parts_->risk.set_limits(limits); }

std::vector<std::byte> Engine::save_strategies(std::vector<Record>& records) {
  return parts_->strategy.save(records);
}

const Settings& Engine::settings() const { return parts_->settings; }
const OrderMark& Engine::mark() const { return parts_->mark; }
const EngineState& Engine::state() const { return parts_->state; }
const Strategies& Engine::strategies() const { return parts_->strategy.strategies(); }
const std::string& Engine::strategy_fault() const { return parts_->strategy.fault(); }
std::vector<std::string> Engine::entry_blocks() const { return parts_->gate.blocks(); }
std::vector<std::string> Engine::alerts() const { return parts_->health.alerts(); }
std::vector<std::string> Engine::faults() const { return parts_->health.faults(); }
std::vector<std::string> Engine::loose_ends() const { return parts_->health.loose_ends(); }
std::string Engine::trouble() const { return parts_->sync.reported_trouble(); }
Protection Engine::protection(int pair) const { return parts_->monitor.protection(pair); }
int Engine::unprotected_positions() const { return parts_->monitor.alerted_count(); }
bool Engine::has_unknown_orders() const { return parts_->orders.has_unknown_orders(); }
bool Engine::is_caught_up() const { return parts_->sync.is_caught_up(); }

}  // namespace lockstep
