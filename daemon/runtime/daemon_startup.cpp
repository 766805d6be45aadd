// What a daemon does between connecting to its venue and its first bar.
#include <algorithm>
#include <random>
#include <utility>

#include "backtest/market/requirements.hpp"
#include "base/digest.hpp"
#include "base/log.hpp"
#include "daemon/journal/queries/contracts.hpp"
#include "daemon/runtime/daemon_parts.hpp"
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

/// For each pair, the time after its last journalled settlement. A rate that the venue had not
/// given when the daemon stopped is older than `first`, and is still owed.
std::vector<Millis> funding_owed_from(JournalReader& journal, const Settings& settings,
                                      Millis first) {
  std::vector<Millis> from;
  if (!settings.terms.trades_perpetuals()) return from;
  from.reserve(settings.pairs.size());
  for (const std::string& pair : settings.pairs) {
    const std::vector<KnownRate> last = journalled_rates(journal, pair, first, first);
    from.push_back(last.empty() ? first
                                : std::min(first, last.back().settled.time + millis_per_second));
  }
  return from;
}

}  // namespace

Task<> Daemon::Parts::trade() {
  for (const std::string& note : strategy_notes(*config_.strategy.module, config_.venue.timeframe))
    log_warning("{}", note);
  if (const std::string note = note_on_tiers(config_); !note.empty()) log_warning("{}", note);
  const VenueRules rules = co_await feed_.rules();
  const MarketClock present = co_await feed_.present();
  const Settings settings = settings_for(config_, reader_, rules, present);
  board_.update([&](Status& status) { status.replay = present.replay; });
  co_await epochs_.begin_at_start(settings, present.now, options_.needs_sound_strategy);

  keep_reserve();
  trader_ = std::make_unique<Trader>(
      journal_, reader_, settings, config_.risk, columns_,
      [&](const OrderMark& mark, Broker::Sink sink) {
        return make_broker(settings, mark, std::move(sink));
      },
      [this](const auto& record) { on_record(record); },
      [this](const Settings& current, std::span<const std::byte> saved) {
        return epochs_.make_strategies(current, saved);
      },
      draw_mark(config_));
  feed_.observe(rules);
  trader_->recover(rules);
  flush();
  start_tuner(present);
  spawn(loop_.executor(), rules_watch_.run(rules));
  if (config_.mode == Mode::live) spawn(loop_.executor(), watch_positions());
  // What filled while the daemon was down should be known before the missed candles are decided.
  const auto patience = SteadyClock::now() + std::chrono::milliseconds(config_.account.recv_window);
  const Engine& engine = trader_->engine();
  while ((engine.has_unknown_orders() || !engine.is_caught_up()) && SteadyClock::now() < patience) {
    co_await sleep_until(SteadyClock::now() + std::chrono::milliseconds(5));
  }
  flush();
  if (epochs_.is_adoption_waiting()) co_await epochs_.begin_after_adoption(trader_.get());
  trading_ = true;
  const Millis first = reader_.next_candle().value_or(present.now);
  co_await feed_.run(first, funding_owed_from(reader_, settings, first));
}

std::shared_ptr<Broker> Daemon::Parts::make_broker(const Settings& settings, const OrderMark& mark,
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

void Daemon::Parts::start_tuner(const MarketClock& clock) {
  const auto on_change = [this](const Notice& notice) {
    show_epoch();
    if (notice.kind.empty()) return;
    reporter_.note({notice.kind, notice.text});
    reporter_.announce(notice.text);
  };
  // A replay can wait for a round if it has no clock, or if its fills do not depend on the clock.
  const bool can_wait = clock.replay && (clock.speed == 0 || config_.fills == PaperFills::candle);
  tuner_ =
      std::make_unique<Tuner>(config_, Tuner::Dependencies{loop_.executor(), journal_, reader_,
                                                           *trader_, can_wait, on_change, stop_});
  show_epoch();
  if (reader_.last_bar()) tuner_->reach(reader_.next_candle().value_or(0));
}

}  // namespace lockstep
