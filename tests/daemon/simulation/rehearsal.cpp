#include "daemon/simulation/rehearsal.hpp"

#include "base/json.hpp"
#include "daemon/epochs.hpp"
#include "daemon/evaluation/evaluate.hpp"
#include "daemon/journal/schema.hpp"
#include "exchange/adapter.hpp"
#include "exchange/binance/protocol.hpp"
#include "exchange/binance/signer.hpp"
#include "exchange/live_broker.hpp"
#include "exchange/oanda/protocol.hpp"
#include "exchange/sim/account/simulated_account.hpp"
#include "exchange/sim/oanda/account.hpp"
#include "exchange/sim/oanda/refusal.hpp"

namespace lockstep::test {
namespace {

struct Killed : std::exception {};

constexpr Millis first_open = 1'704'067'200'000;

const StrategyChoice& obedient() {
  static const StrategyChoice strategy =
      StrategyChoice::named(LOCKSTEP_SOURCE "/tests/strategies/obedient.hpp");
  return strategy;
}

}  // namespace

Candle Cue::as_candle(Millis time, double close) const {
  double wishes = 0;
  double worth = 1;
  for (const bool wished : {enter, exit, add, halve, limit > 0, stop > 0, target > 0, go_short}) {
    wishes += wished ? worth : 0;
    worth *= 2;
  }
  const auto or_close = [&](double price) { return price > 0 ? price : close; };
  return {time, or_close(limit), or_close(target), or_close(stop), close, wishes};
}

class Rehearsal::FragileJournal final : public Journal {
 public:
  explicit FragileJournal(const Rehearsal& owner) : Journal(owner.folder_.path()), owner_(owner) {}

  bool has_room() const override { return has_room_; }

  void commit(std::span<const Record> records, const Settings& settings,
              std::span<const std::byte> strategies, Durability durability) override {
    owner_.may_crash();
    held_back_.insert(held_back_.end(), records.begin(), records.end());
    if (!strategies.empty()) strategies_.assign(strategies.begin(), strategies.end());
    if (owner_.stage_.journal_after_sending && durability == Durability::synced) return;
    // A sync makes no difference to a process that is killed.
    Journal::commit(std::exchange(held_back_, {}), settings, std::exchange(strategies_, {}),
                    Durability::written);
    has_room_ = !owner_.disk_is_full;
    owner_.may_crash();
  }

 private:
  Millis now() const override { return owner_.agenda_.now(); }

  const Rehearsal& owner_;
  std::vector<Record> held_back_;
  std::vector<std::byte> strategies_;
  bool has_room_ = true;
};

struct Rehearsal::Process {
  FragileJournal journal;
  SimulatedWire wire;
  Millis started;
  Millis first_candle;  ///< The one that was forming then.
  std::shared_ptr<LiveBroker> broker;
  std::optional<Trader> trader;
  bool is_fed = false;
  int ticks = 0;
  std::shared_ptr<bool> alive = std::make_shared<bool>(true);

  explicit Process(Rehearsal& owner)
      : journal(owner),
        wire(owner.agenda_, *owner.account, owner.weather, owner.dice,
             [&owner] { owner.may_crash(); }),
        started(owner.agenda_.now()),
        first_candle(first_open + std::ssize(owner.bars_) * millis_per_hour) {}
};

Rehearsal::Rehearsal(Stage stage)
    : dice(stage.seed),
      stage_(std::move(stage)),
      settings_{.market = "rehearsal",
                .pairs = stage_.pairs,
                .instruments = std::vector(stage_.pairs.size(), stage_.instrument),
                .timeframe = millis_per_hour,
                .strategy = stage_.strategy.module != nullptr ? stage_.strategy : obedient(),
                .terms = stage_.terms,
                .mode = Mode::live,
                .currency = stage_.currency},
      venue_{.name = stage_.venue,
             .pairs = stage_.pairs,
             .timeframe = millis_per_hour,
             .token = Secret("rehearsalkey")},
      keys_{Secret("rehearsalkey"), Secret("rehearsalsecret"), stage_.timing.recv_window,
            stage_.timing.give_up_after, stage_.timing.reconcile_every},
      bids_(stage_.pairs.size()),
      candle_began_(agenda_.now()) {
  settings_.code_id = settings_.strategy.module->code_id;
  sim::AccountOptions& options = stage_.account;
  options.api_key = keys_.api_key.reveal();
  options.api_secret = keys_.api_secret.reveal();
  options.seed = stage_.seed;
  options.balances = stage_.own;
  options.balances[settings_.account_currency()] += Decimal::from(stage_.terms.cash);
  replace_account(options);
  for (int pair = 0; pair < std::ssize(bids_); ++pair) quote(pair, 100);
  read_rules();

  Journal journal(folder_.path());
  Database(journal_file(folder_.path()), Database::Access::write)
      .run("UPDATE checkpoint SET bot_id = 'bot'");
  reader_ = std::make_unique<JournalReader>(folder_.path());
  ColumnFiles none;
  begin_epoch(journal, *reader_, plan_epoch(*reader_, settings_, first_open, 0).value(), none);
}

Rehearsal::~Rehearsal() = default;

void Rehearsal::replace_account(const sim::AccountOptions& options) {
  const auto clock = [this] { return agenda_.now(); };
  if (stage_.venue == "oanda") {
    account = std::make_unique<oanda::SimulatedAccount>(options, stage_.pairs,
                                                        settings_.instruments, clock);
  } else {
    account = std::make_unique<sim::SimulatedAccount>(options, stage_.pairs, settings_.instruments,
                                                      clock);
  }
}

template <class Action>
void Rehearsal::guarded(const Action& action) {
  try {
    action();
  } catch (const Killed&) {
    kill();
    agenda_.after(downtime(), [this] { start(); });
  }
}

void Rehearsal::may_crash() const {
  if (crashes_here()) throw Killed();
}

void Rehearsal::start() {
  if (process_) return;
  process_ = std::make_unique<Process>(*this);
  const auto make_broker = [this](const OrderMark& mark, const Broker::Sink& sink) {
    return process_->broker =
               adapter_named(stage_.venue).make_broker(process_->wire, venue_, keys_, mark, sink);
  };
  process_->trader.emplace(process_->journal, *reader_, settings_, stage_.limits, ColumnFiles(),
                           make_broker);
  agenda_.after(0, [this, alive = std::weak_ptr(process_->alive)] { tick(alive); });
  read_rules();
  guarded([&] { process_->trader->recover(rules_); });
}

void Rehearsal::kill() { process_.reset(); }

/// What the daemon's timers do.
void Rehearsal::tick(const std::weak_ptr<bool>& alive) {
  if (alive.expired()) return;
  agenda_.after(100, [this, alive] { tick(alive); });
  Process& process = *process_;
  process.broker->step();
  if (++process.ticks % 50 == 0 && !weather.cut_off) {
    read_rules();
    process.trader->on_rules(rules_);
  }
  process.is_fed = process.is_fed || !engine().has_unknown_orders() ||
                   agenda_.now() - process.started > keys_.recv_window;
  deliver_bars();
  process.trader->flush();
}

void Rehearsal::read_rules() {
  if (stage_.venue == "oanda") {
    rules_.pairs.assign(stage_.pairs.size(), {.instrument = stage_.instrument, .has_hours = true});
    return;
  }
  const HttpResponse reply =
      account->answer(HttpRequest::from_target("GET", "/api/v3/exchangeInfo"));
  if (reply.status == 200 && !reply.hang_up)
    rules_ = binance::parse_exchange_info(reply.body).rules_for(stage_.pairs);
}

void Rehearsal::deliver_bars() {
  if (!process_ || !process_->is_fed || weather.cut_off || feed_is_silent) return;
  const auto last = engine().state().last_bar;
  for (Bar bar : std::span(bars_).subspan(last ? (*last - first_open) / millis_per_hour + 1 : 0)) {
    bar.age = market_time() - bar.time - millis_per_hour;
    bar.recovered = bar.interrupted = bar.time <= process_->first_candle;
    process_->trader->on_bar(bar);
  }
}

Millis Rehearsal::market_time() const {
  return first_open + std::ssize(bars_) * millis_per_hour +
         std::min(10 * (agenda_.now() - candle_began_), millis_per_hour - 1);
}

void Rehearsal::wait(Millis wall_time) {
  const Millis end = agenda_.now() + wall_time;
  while (const auto action = agenda_.take(end)) guarded(action);
}

void Rehearsal::quote(int pair, double bid) {
  quote(pair, bid, (Decimal::from(bid) + Decimal::from(stage_.instrument.tick.size())).to_double());
}

void Rehearsal::quote(int pair, double bid, double ask) {
  if (closed_.contains(pair)) return;
  const Millis now = market_time();
  bids_[pair] = bid;
  account->quote(pair, bid, ask, now);
  guarded([&] {
    deliver_bars();
    if (!process_ || !process_->is_fed || weather.cut_off || feed_is_silent) return;
    process_->trader->on_quote(
        {pair, bid, ask, now - now % millis_per_hour, now % millis_per_hour});
  });
}

void Rehearsal::set_open(int pair, bool is_open) {
  account->set_status(pair, is_open ? "TRADING" : "HALT");
  if (is_open) {
    closed_.erase(pair);
  } else if (closed_.insert(pair).second && process_) {
    process_->trader.value().on_closed(pair);
  }
}

void Rehearsal::close(const std::vector<Cue>& cues) {
  const Millis time = first_open + std::ssize(bars_) * millis_per_hour;
  std::vector<Candle> candles;
  candles.reserve(cues.size());
  for (const Cue& cue : cues) candles.push_back(cue.as_candle(time, bids_.at(candles.size())));
  close_with(candles);
}

void Rehearsal::close_with(const std::vector<Candle>& candles) {
  bars_.push_back({candles.front().time, {candles.begin(), candles.end()}});
  candle_began_ = agenda_.now();
  guarded([&] { deliver_bars(); });
}

Json Rehearsal::evaluate(const EvaluationConfig& config, const PairCandles& refetched) {
  process_->trader.value().flush();
  const EvaluationRecord record = lockstep::evaluate(folder_.path(), config, refetched);
  process_->journal.add_evaluation(record);
  return Json::parse(record.result);
}

std::string Rehearsal::instruct(const Instruction& instruction) {
  std::string done;
  if (process_) guarded([&] { done = process_->trader->instruct(instruction); });
  return done;
}

Json Rehearsal::by_hand(std::string_view method, const std::string& call, const std::string& body) {
  if (stage_.venue == "oanda") {
    const HttpResponse reply = account->answer(oanda::request_with(
        venue_.token, std::string(method),
        fmt::format("/v3/accounts/{}{}", oanda::simulated_account, call), body));
    if (reply.status > 201) throw std::runtime_error(call + ": " + reply.body);
    return Json::parse(reply.body);
  }
  const std::string query =
      fmt::format("{}&timestamp={}", call.substr(call.find('?') + 1), agenda_.now());
  HttpRequest request = HttpRequest::from_target(
      method, fmt::format("/api/v3/{}?{}&signature={}", call.substr(0, call.find('?')), query,
                          binance::Signer(keys_.api_secret).sign(query)));
  request.headers["x-mbx-apikey"] = keys_.api_key.reveal();
  const HttpResponse reply = account->answer(request);
  if (reply.status != 200) throw std::runtime_error(call + ": " + reply.body);
  return Json::parse(reply.body);
}

Json Rehearsal::ask(const std::string& call) {
  if (call.starts_with("exchangeInfo")) {
    return Json::parse(account->answer(HttpRequest::from_target("GET", "/api/v3/" + call)).body);
  }
  for (std::size_t pair = 0; pair < bids_.size(); ++pair) {
    if (call == "ticker/bookTicker?symbol=" + binance::symbol_of(stage_.pairs[pair])) {
      return {{"bidPrice", Decimal::from(bids_[pair]).text()}};
    }
  }
  return by_hand("GET", call);
}

const Engine& Rehearsal::engine() const {
  if (!process_) throw std::logic_error("the daemon is not running");
  return process_->trader.value().engine();
}

}  // namespace lockstep::test
