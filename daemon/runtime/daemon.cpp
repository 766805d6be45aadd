#include "daemon/runtime/daemon.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include <spdlog/spdlog.h>

#include "backtest/report/output.hpp"
#include "base/digest.hpp"
#include "base/json.hpp"
#include "daemon/adapt/tuner.hpp"
#include "daemon/alerts/router.hpp"
#include "daemon/api/api.hpp"
#include "daemon/config/changes.hpp"
#include "daemon/epochs/epochs.hpp"
#include "daemon/epochs/warm_up.hpp"
#include "daemon/evaluation/evaluate.hpp"
#include "daemon/evaluation/evaluator.hpp"
#include "daemon/evaluation/refetch.hpp"
#include "daemon/inputs/column_wait.hpp"
#include "daemon/inputs/late_columns.hpp"
#include "daemon/runtime/bans.hpp"
#include "daemon/runtime/call_on.hpp"
#include "daemon/runtime/retention.hpp"
#include "daemon/runtime/trader.hpp"
#include "daemon/runtime/venue_health.hpp"
#include "daemon/status/describe.hpp"
#include "daemon/status/evaluation_news.hpp"
#include "daemon/status/journal_status.hpp"
#include "daemon/workers/hosted_strategies.hpp"
#include "daemon/workers/takeover.hpp"
#include "exchange/feed/feed.hpp"
#include "exchange/feed/rules_watch.hpp"
#include "exchange/network_broker.hpp"
#include "exchange/paper/paper_broker.hpp"

namespace lockstep {
namespace {

OrderMark draw_mark(const Config& config) {
  if (config.mode != Mode::live) return {};
  std::random_device random;
  return {.bot = sha256_of(config.bot_name).substr(0, OrderMark::bot_size),
          .run = fmt::format("{:08x}", random()).substr(0, OrderMark::run_size)};
}

Millis steady_millis() {
  return duration_cast<std::chrono::milliseconds>(SteadyClock::now().time_since_epoch()).count();
}

}  // namespace

class Daemon::Parts final : FeedListener {
 public:
  Parts(EventLoop& loop, Config config, DaemonOptions options)
      : loop_(loop),
        config_(with_held_pairs(std::move(config))),
        options_(std::move(options)),
        columns_(config_.column_files, *config_.strategy.module, config_.pairs,
                 config_.column_request),
        board_(config_),
        venue_(make_venue(config_.venue)),
        journal_(config_.state),
        reader_(config_.state),
        feed_(*venue_, *this,
              {.pairs = config_.venue.pairs.size(),
               .timeframe = config_.venue.timeframe,
               .quotes = config_.fills == PaperFills::quotes,
               .grace = config_.candle_deadline}),
        evaluator_(
            loop_.executor(), config_,
            {.prepare = [this] { return prepare_evaluation(); },
             .on_result = [this](const auto& evaluated) { on_evaluation(evaluated); },
             .on_failure = [this](const auto& cause) { evaluation_news_.on_failure(cause); }}),
        api_(config_, board_, [this](const Instruction& instruction) {
          return call_on(loop_.executor(), [this, instruction] { return instruct(instruction); });
        }) {
    if (!options_.announce) options_.announce = [](const auto& line) { spdlog::info("{}", line); };
    check_continuity(reader_, config_);
    show_last_run(board_, reader_, config_);
  }

  void run(const std::stop_token& stop) {
    stop_ = stop;
    const bool has_crashed =
        reader_.database().integer(
            "SELECT kind != 'stopped' FROM notices ORDER BY id DESC LIMIT 1") == 1;
    note("started", fmt::format("Lockstep " LOCKSTEP_VERSION "{}",
                                has_crashed ? ", after a run that did not stop cleanly" : ""));
    spdlog::info("evaluating on {}", describe_backend(*board_.copy().backend));
    for (const std::string& pair : config_.leaving) {
      spdlog::warn(
          "{} is no longer among the pairs, but is still held; it is managed until it has closed, "
          "and makes no entry",
          pair);
    }
    spawn(loop_.executor(), bans_.watch());
    spawn(loop_.executor(), trade());
    try {
      const std::stop_callback on_stop(stop, [this] { loop_.post([this] { wind_down(false); }); });
      loop_.run();
    } catch (const std::exception& error) {
      alert_router_.tell(Notice{"stopped", error.what(), true}, {});
      throw;
    }

    flush();
    const std::string left = join(loose_ends(), "; ");
    if (!left.empty()) spdlog::warn("stopping, though {}", left);
    note(Notice{"stopped", left.empty() ? "cleanly" : "stopped, though " + left, !left.empty()},
         Journal::Durability::synced);
    board_.update([](Status& status) {
      if (status.state != RunState::finished) status.state = RunState::stopped;
    });
  }

  /// Stops the loop once each position's stop rests, or after a while in any case.
  void wind_down(bool comes_back) {
    if (!trader_ || config_.mode != Mode::live) {
      loop_.stop();
      return;
    }
    trader_->drain(comes_back && !stop_.stop_requested());
    spawn(loop_.executor(), stop_when_drained());
  }

  bool reconfigure(const Config& given) {
    flush();
    if (trader_ && trader_->is_behind()) throw InputError("the journal's disk is full");
    Config next = with_held_pairs(given);
    if (!tuner_ || next.leaving != config_.leaving || !ConfigChanges(config_, next).fit_in_place())
      return false;
    const std::optional<Epoch> before = reader_.latest_epoch();
    if (!before) return false;
    auto planned = plan_epoch_in_worker(reader_, retuned(before->settings, next), 0,
                                        next.warmup_candles, next.venue.has_hours);
    if (planned && !fit_for_reload(reader_, next, *planned)) return false;
    const std::optional<Takeover> takeover = planned ? warm_up_for_reload(*planned) : std::nullopt;
    api_.configure(next);

    next.venue = config_.venue;
    config_ = std::move(next);
    trader_->set_limits(config_.risk);
    if (takeover)
      trader_->begin_epoch(reader_, planned->epoch, [&](auto&, auto&) { return *takeover; });
    tuner_->configure(config_);
    evaluator_.configure(config_);
    alert_router_.configure(config_.alerts);
    pruner_.prune_before(0);
    const auto shown = std::make_shared<const Config>(config_);
    board_.update([&](Status& status) { status.config = shown; });
    show_epoch();
    flush();
    return true;
  }

  void note_reload(const std::string& changes) {
    spdlog::info("reloaded: {}", changes);
    note("reloaded", changes);
    board_.update([](Status& status) { status.reload_error.clear(); });
  }

  void note_refused_reload(const std::string& cause) {
    spdlog::error("the configuration stays as it was: {}", cause);
    note("reload_refused", cause);
    board_.update([&](Status& status) { status.reload_error = cause; });
  }

  bool is_ready() {
    is_ready_ = is_ready_ || (health_.has_ever_connected() && trader_->engine().trouble().empty());
    return is_ready_;
  }
  const Api& api() const { return api_; }
  const StatusBoard& board() const { return board_; }

 private:
  Task<> stop_when_drained() {
    const auto deadline = SteadyClock::now() + std::chrono::seconds(10);
    while (!loose_ends().empty() && SteadyClock::now() < deadline)
      co_await sleep_until(SteadyClock::now() + std::chrono::milliseconds(10));
    loop_.stop();
  }

  std::vector<std::string> loose_ends() {
    if (trader_) return trader_->engine().loose_ends();
    const auto entries =
        reader_.database().integer("SELECT count(*) FROM orders WHERE working AND role = 'entry'");
    if (config_.mode != Mode::live || entries == 0) return {};
    return {"the last run has left an entry that may fill, with no stop until the next start"};
  }

  /// Real positions need looking after even while the venue says nothing.
  Task<> watch_positions() {
    for (;;) {
      const auto signs = [this] {
        return std::pair(trader_->engine().unprotected_positions(), trader_->has_room());
      };
      const auto before = signs();
      trader_->on_clock(steady_millis());
      if (signs() != before) flush();
      if (trading_ && has_adopted_ && !is_rewarming_)
        spawn(loop_.executor(), show_adopted_positions());
      co_await sleep_until(SteadyClock::now() + std::chrono::milliseconds(250));
    }
  }

  /// Begins an epoch in which the strategy has seen them from before their signals.
  Task<> show_adopted_positions() {
    const auto plan = [this]() -> std::optional<PlannedEpoch> {
      flush();
      const std::optional<Epoch> latest = reader_.latest_epoch();
      if (!latest || trader_->is_behind()) return std::nullopt;
      has_adopted_ = false;
      return plan_epoch_in_worker(reader_, latest->settings, 0, config_.warmup_candles,
                                  config_.venue.has_hours);
    };
    is_rewarming_ = true;
    std::optional<PlannedEpoch> fetched = plan();
    if (fetched) co_await fetch_warm_up(&*fetched, end_of_time);
    // Candles may have been traded meanwhile.
    if (auto planned = plan()) {
      if (fetched) carry_warm_up(fetched->epoch, planned->epoch);
      keep_inputs(journal_, reader_, planned->epoch, columns_);
      trader_->begin_epoch(reader_, planned->epoch,
                           [&](auto&, auto&) { return warm_up_for_start(*planned); });
      show_epoch();
      flush();
    }
    is_rewarming_ = false;
  }

  /// The epoch begins even if the strategy fails, so that the positions are still managed.
  Takeover warm_up_for_start(const PlannedEpoch& planned) {
    try {
      Takeover takeover = planned.warm_up(reader_);
      if (planned.follows_fault) takeover.notices.push_back(recovery_notice());
      return takeover;
    } catch (const StrategyFault& fault) {
      if (options_.needs_sound_strategy && !trader_) throw InputError("{}", fault.what());
      failed_warm_up_ = fault.what();
      return {};
    }
  }

  /// A strategy that is as broken as before does not hold up the rest of a reload.
  std::optional<Takeover> warm_up_for_reload(const PlannedEpoch& planned) {
    try {
      return planned.warm_up(reader_);
    } catch (const StrategyFault& fault) {
      if (!planned.is_retry) throw InputError("{}", fault.what());
      spdlog::warn("still, {}", fault.what());
      return std::nullopt;
    }
  }

  bool has_strategy() const { return trader_->engine().strategy_fault().empty(); }

  void show_epoch() {
    show_adaptation(board_, reader_, trader_->engine().settings());
    show_warm_up(board_, reader_);
  }

  void start_tuner(const MarketClock& clock) {
    const auto on_change = [this](const Notice& notice) {
      show_epoch();
      if (notice.kind.empty()) return;
      note(notice.kind, notice.text);
      options_.announce(notice.text);
    };
    // Nothing that candle fills make depends on when they are made.
    const bool can_wait = clock.replay && (clock.speed == 0 || config_.fills == PaperFills::candle);
    tuner_ =
        std::make_unique<Tuner>(config_, Tuner::Surroundings{loop_.executor(), journal_, reader_,
                                                             *trader_, can_wait, on_change, stop_});
    show_epoch();
    if (reader_.last_bar()) tuner_->reach(reader_.next_candle().value_or(0));
  }

  Task<> trade() {
    const VenueRules rules = co_await feed_.rules();
    const MarketClock present = co_await feed_.present();
    const Settings settings = settings_for(config_, reader_, rules, present);
    board_.update([&](Status& status) { status.replay = present.replay; });
    if (const auto planned = plan_epoch_in_worker(
            reader_, settings, present.now, config_.warmup_candles, config_.venue.has_hours)) {
      co_await start_epoch(*planned, present.now);
    }

    keep_reserve();
    trader_ = std::make_unique<Trader>(
        journal_, reader_, settings, config_.risk, columns_,
        [&](const OrderMark& mark, Broker::Sink sink) {
          return make_broker(settings, mark, std::move(sink));
        },
        [this](const auto& record) { report(record); },
        [this](const Settings& current, std::span<const std::byte> saved) {
          if (!failed_warm_up_.empty()) throw StrategyFault(std::exchange(failed_warm_up_, {}));
          return strategies_in_worker(current, saved);
        },
        draw_mark(config_));
    feed_.observe(rules);
    trader_->recover(rules);
    flush();
    start_tuner(present);
    spawn(loop_.executor(), rules_watch_.run(rules));
    if (config_.mode == Mode::live) spawn(loop_.executor(), watch_positions());
    // What filled while the daemon was down should be known before the missed candles are decided.
    const auto patience =
        SteadyClock::now() + std::chrono::milliseconds(config_.account.recv_window);
    const Engine& engine = trader_->engine();
    while ((engine.has_unknown_orders() || !engine.is_caught_up()) &&
           SteadyClock::now() < patience) {
      co_await sleep_until(SteadyClock::now() + std::chrono::milliseconds(5));
    }
    flush();
    if (has_adopted_) co_await show_adopted_positions();
    trading_ = true;
    co_await feed_.run(reader_.next_candle().value_or(present.now));
  }

  std::shared_ptr<Broker> make_broker(const Settings& settings, const OrderMark& mark,
                                      Broker::Sink sink) {
    if (settings.mode == Mode::paper) {
      return std::make_shared<PaperBroker>(settings.fills, settings.terms, settings.instruments,
                                           std::move(sink));
    }
    return make_live_broker(loop_.executor(), config_.venue, config_.account, mark,
                            [this, pass_on = std::move(sink)](const BrokerEvent& event) {
                              pass_on(event);
                              if (!std::holds_alternative<ExecutableQuote>(event)) flush_soon();
                            });
  }

  void keep_reserve() {
    if (config_.mode == Mode::live) journal_.keep_reserve();
  }

  void on_rules(const VenueRules& rules) {
    keep_reserve();
    feed_.observe(rules);
    trader_->on_rules(rules);
    flush();
  }

  /// Only a refusal goes back to the operator. Any other failure ends the daemon, as it would
  /// anywhere.
  Reply instruct(const Instruction& instruction) {
    if (!tuner_) return std::make_exception_ptr(std::runtime_error("the daemon is still starting"));
    try {
      if (instruction.kind >= Instruction::Kind::approve && !trader_->has_room())
        throw InputError("the journal's disk is full");
      if (instruction.kind == Instruction::Kind::approve) return tuner_->approve(instruction.round);
      if (instruction.kind == Instruction::Kind::rollback) return tuner_->roll_back();
      std::string done = trader_->instruct(instruction);
      flush();
      return done;
    } catch (const InputError&) {
      return std::current_exception();
    }
  }

  Task<> fetch_warm_up(PlannedEpoch* planned, Millis present) {
    return journal_warm_up({&config_, &feed_, &journal_, &reader_, &columns_}, planned, present);
  }

  Task<> start_epoch(PlannedEpoch planned, Millis present) {
    const Epoch& epoch = planned.epoch;
    co_await fetch_warm_up(&planned, present);
    journal_.restore_from(epoch.start - epoch.warmup);
    const auto prepare = [&](JournalReader&, const Epoch&) { return warm_up_for_start(planned); };
    for (const Notice& notice : journal_epoch(journal_, reader_, epoch, prepare).notices) {
      spdlog::info("{}", notice.text);
      note(notice);
    }
    if (epoch.id > 1 && !planned.is_retry) {
      spdlog::info("the settings have changed: epoch {} starts with the candle of {}", epoch.id,
                   format_time(epoch.start));
    }
  }

  bool holds_back(const Bar& bar) override {
    return trader_->can_wait() && column_wait_.holds_back(bar, steady_millis());
  }

  void on_bar(const Bar& bar) override {
    keep_reserve();
    const Millis close = bar.time + config_.venue.timeframe;
    tuner_->reach(bar.time);
    trader_->on_bar(bar, options_.on_decided);
    tuner_->reach(close);
    alert_router_.on_bar(close, [this] {
      flush();
      return board_.status_json();
    });
    health_.on_bar();
    flush_soon();
    unevaluated_close_ = close;
    // Real orders go first.
    if (config_.mode == Mode::paper) evaluate_if_due();
  }

  void evaluate_if_due() {
    const auto close = std::exchange(unevaluated_close_, {});
    // A strategy that has failed live would only fail there again.
    if (close && has_strategy() && trader_->has_room()) evaluator_.on_bar(*close);
  }

  void on_quote(const Quote& quote) override {
    trader_->on_quote(quote);
    if (trader_->has_unwritten()) flush_soon();
  }

  void on_closed(int pair) override { trader_->on_closed(pair); }
  void on_step(const std::function<void()>& go_on) override { trader_->when_settled(go_on); }

  void on_connected() override {
    flush();
    health_.on_connected(config_.venue.stream.address.text());
  }
  void on_stale(Millis open) override { health_.on_stale(open); }
  void on_outage(const std::string& cause) override { health_.on_outage(cause); }

  void on_replay_finished() override {
    unevaluated_close_.reset();
    is_ready_ = true;
    flush();
    const auto done = [this] {
      spdlog::info("the replay has ended{}", options_.exit_when_done ? "" : "; the API stays up");
      board_.update([](Status& status) { status.state = RunState::finished; });
      if (options_.exit_when_done) loop_.stop();
    };
    if (trader_->engine().state().last_bar && has_strategy()) {
      evaluator_.finish(done);
    } else {
      done();
    }
  }

  Task<PairCandles> prepare_evaluation() {
    const Millis timeframe = config_.venue.timeframe;
    const Millis end = trader_->engine().state().last_bar.value_or(0) + timeframe;
    const auto latest = board_.copy().evaluation;
    const Millis seen =
        latest ? parse_time(latest->at("last_candle").get<std::string>()).value_or(0) : 0;
    PairCandles candles = co_await refetch(venue_.get(), config_.venue.pairs, timeframe,
                                           seen - (revisable_candles - 1) * timeframe, end);
    flush();
    co_return candles;
  }

  void on_evaluation(const Evaluated& evaluated) {
    if (evaluation_news_.on_result(evaluated)) pruner_.prune_before(evaluated.retention_horizon);
  }

  void report(const Record& record) {
    has_adopted_ = has_adopted_ || std::holds_alternative<HoldingsAdopted>(record);
    alert_router_.tell(record, trader_->engine().settings());
    if (const auto line = describe_trading(record, trader_->engine().settings())) {
      options_.announce(*line);
    } else if (const auto* notice = std::get_if<Notice>(&record)) {
      spdlog::log(notice->is_alert ? spdlog::level::warn : spdlog::level::info, "{}", notice->text);
      if (notice->kind == "hole") rules_watch_.look_soon();
    } else if (const auto* change = std::get_if<OrderChanged>(&record)) {
      const OrderEvent event = change->event;
      const bool is_refusal = event == OrderEvent::rejected || event == OrderEvent::cancel_refused;
      if (is_refusal) rules_watch_.look_soon();
      auto level = spdlog::level::debug;
      if (is_refusal || (event == OrderEvent::contact_lost && trading_)) {
        level = spdlog::level::warn;
      } else if (config_.mode == Mode::live && !change->order.ticket.at_market() &&
                 (event == OrderEvent::accepted ||
                  (event == OrderEvent::cancelled && !change->note.empty()))) {
        level = spdlog::level::info;
      }
      if (spdlog::should_log(level)) {
        spdlog::log(level, "{}", describe_order(*change, trader_->engine().settings()));
      }
      flush_soon();
    }
  }

  void note(std::string kind, std::string text,
            Journal::Durability durability = Journal::Durability::written) {
    note(Notice{std::move(kind), std::move(text)}, durability);
  }

  void note(const Record& notice, Journal::Durability durability = Journal::Durability::written) {
    try {
      journal_.commit({&notice, 1}, {}, {}, durability);
    } catch (const DiskFull&) {
      // Real positions must still be managed, and the log and the alerts have the notice too.
      if (config_.mode != Mode::live) throw;
    }
    alert_router_.tell(notice, {});
  }

  /// Commits what the trader holds back, and only then shows it.
  void flush() {
    if (!trader_) return;
    trader_->flush();
    if (trader_->has_room()) late_columns_.look(journal_, reader_, trader_->engine().settings());
    AccountView view = AccountView::of(trader_->engine());
    board_.update([&](Status& status) { std::swap(status.account, view); });
  }

  void flush_soon() {
    if (!std::exchange(flush_due_, true)) spawn(loop_.executor(), flush_after_a_moment());
  }

  Task<> flush_after_a_moment() {
    co_await sleep_until(SteadyClock::now() + std::chrono::milliseconds(20));
    flush_due_ = false;
    flush();
    evaluate_if_due();
    if (config_.mode == Mode::live) journal_.tidy();
  }

  EventLoop& loop_;
  Config config_;
  DaemonOptions options_;
  ColumnFiles columns_;
  ColumnWait column_wait_{columns_, config_.column_wait, config_.venue.timeframe};
  LateColumns late_columns_{columns_};
  StatusBoard board_;
  std::shared_ptr<Venue> venue_;
  Journal journal_;
  JournalReader reader_;
  // These two write in the state folder, so they follow the journal, which locks it.
  AlertRouter alert_router_{config_, board_};
  Bans bans_{config_.state, config_.venue};
  VenueHealth health_{board_, [this](const auto& kind, const auto& text) { note(kind, text); }};
  Feed feed_;
  RulesWatch rules_watch_{*venue_, [this](const VenueRules& rules) { on_rules(rules); }};
  std::unique_ptr<Trader> trader_;
  std::unique_ptr<Tuner> tuner_;
  Pruner pruner_{loop_.executor(), journal_};
  EvaluationNews evaluation_news_{
      config_,
      journal_,
      board_,
      {.note = [this](const auto& kind, const auto& text) { note(kind, text); },
       .pause = [this](const auto& why) { instruct({.guard = why}); },
       .announce = [this](const auto& line) { options_.announce(line); }}};
  Evaluator evaluator_;
  Api api_;
  std::stop_token stop_;
  std::string failed_warm_up_;  ///< The strategy's fault, until the engine has been told of it.
  std::optional<Millis> unevaluated_close_;
  bool trading_ = false;
  bool has_adopted_ = false;  ///< A position that the strategy has still to be shown.
  bool is_rewarming_ = false;
  bool is_ready_ = false;
  bool flush_due_ = false;
};

Daemon::Daemon(EventLoop& loop, const Config& config, DaemonOptions options)
    : parts_(std::make_unique<Parts>(loop, config, std::move(options))) {}

Daemon::~Daemon() = default;

void Daemon::run(const std::stop_token& stop) { parts_->run(stop); }

void Daemon::stop_for_reload() { parts_->wind_down(true); }

bool Daemon::is_ready() const { return parts_->is_ready(); }

bool Daemon::reconfigure(const Config& config) { return parts_->reconfigure(config); }

void Daemon::note_reload(const std::string& changes) { parts_->note_reload(changes); }

void Daemon::note_refused_reload(const std::string& cause) { parts_->note_refused_reload(cause); }

std::string Daemon::status_line() const { return parts_->board().line(); }

std::string Daemon::strategy_fault() const { return parts_->board().copy().account.strategy_fault; }

const Address& Daemon::api_address() const { return parts_->api().address(); }

Json Daemon::status() const { return parts_->board().status_json(); }

}  // namespace lockstep
