#include "daemon/workers/takeover.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "daemon/journal/schema.hpp"
#include "daemon/workers/packed_types.hpp"
#include "daemon/workers/worker.hpp"

namespace lockstep {
namespace {

/// A strategy is not told its pair, so a worker knows only the candle.
std::string find_place(JournalReader& journal, const Settings& settings, const Candle& candle) {
  std::vector<std::string> pairs;
  for (const std::string& pair : settings.pairs) {
    const std::vector<Candle> kept = journal.series(pair, candle.time, candle.time + 1).candles;
    if (std::ranges::count(kept, candle) > 0) pairs.push_back(pair);
  }
  return describe_place(join(pairs, " or "), candle.time);
}

Epoch plan_retry(JournalReader& journal) {
  const Epoch latest = journal.latest_epoch().value();
  const Millis start = journal.next_candle().value_or(latest.start);
  return {.id = latest.id + 1,
          .start = start,
          .warmup = warmup_for_late_fills(journal, start, latest.warmup, latest.settings.timeframe),
          .settings = latest.settings};
}

}  // namespace

WarmupNeed measure_in_worker(const StrategyChoice& strategy, Millis timeframe) {
  try {
    return Worker(*strategy.module, Worker::Priority::trading)
        .ask(WorkerTask::measure, strategy.params, timeframe)
        .take<WarmupNeed>();
  } catch (const WorkerFault& fault) {
    throw StrategyFault(fmt::format("{} in its constructor or warmup()", fault.what()));
  }
}

std::string serve_measure(const StrategyModule& strategy, Unpacker& request) {
  const StrategyChoice choice{&strategy, request.take<std::vector<double>>()};
  const auto timeframe = request.take<Millis>();
  return packed(WarmupNeed{choice.warmup(timeframe), takeover_warmup(choice, timeframe)});
}

std::optional<PlannedEpoch> plan_epoch_in_worker(JournalReader& journal, const Settings& settings,
                                                 Millis present, std::size_t warmup_candles,
                                                 bool has_hours) {
  // plan_epoch() would ask the strategy in this process. It is given a worker's answer instead.
  StrategyModule silent = *settings.strategy.module;
  silent.stepper.warmup = [](const double*, Millis) { return std::size_t{0}; };
  Settings silenced = settings;
  silenced.strategy.module = &silent;
  const auto plan = [&](std::size_t candles) {
    return plan_epoch(journal, silenced, present, std::max(warmup_candles, candles), has_hours);
  };

  PlannedEpoch planned;
  planned.follows_fault = journal.has_failed_strategy();
  planned.is_retry = !plan(0);
  if (planned.is_retry && !planned.follows_fault) return std::nullopt;
  std::size_t needed = 0;
  try {
    needed = measure_in_worker(settings.strategy, settings.timeframe).candles;
  } catch (const StrategyFault& fault) {
    planned.fault = fault.what();
  }
  planned.epoch = planned.is_retry ? plan_retry(journal) : plan(needed).value();
  planned.epoch.settings.strategy.module = settings.strategy.module;
  if (planned.follows_fault) {
    // A strategy that failed has missed candles, and perhaps an exit, so it takes over like a new
    // one.
    warm_up_all_pairs(planned.epoch);
    planned.epoch.is_promotion = true;
  }
  return planned;
}

Takeover PlannedEpoch::warm_up(JournalReader& journal) const {
  if (!fault.empty()) throw StrategyFault(fault);
  return warm_up_in_worker(journal, epoch);
}

void warm_up_all_pairs(Epoch& epoch) {
  epoch.adopted.insert(epoch.settings.pairs.begin(), epoch.settings.pairs.end());
}

Takeover warm_up_in_worker(JournalReader& journal, const Epoch& epoch,
                           const std::filesystem::path& copy, const std::stop_token& stop) {
  const auto& [id, start, warmup, settings, due, is_promotion, adopted, shortfall] = epoch;
  try {
    return Worker(*settings.strategy.module, Worker::Priority::trading, stop)
        .ask(WorkerTask::take_over, journal.folder().string(),
             (copy.empty() ? journal_file(journal.folder()) : copy).string(), id, start, warmup,
             to_text(settings_json(settings)), due, is_promotion, adopted)
        .take<Takeover>();
  } catch (const WorkerFault& fault) {
    const std::optional<Candle>& candle = fault.site.candle;
    throw StrategyFault(fmt::format("{}{} in the warm-up", fault.what(),
                                    candle ? find_place(journal, settings, *candle) : ""));
  }
}

std::string serve_takeover(const StrategyModule& strategy, Unpacker& request) {
  const auto folder = request.take<std::string>();
  JournalReader reader(folder, request.take<std::string>());
  Epoch epoch;
  epoch.id = request.take<std::int64_t>();
  epoch.start = request.take<Millis>();
  epoch.warmup = request.take<Millis>();
  epoch.settings = settings_from_json(parse_json(request.take<std::string>()), folder);
  epoch.settings.strategy.module = &strategy;
  epoch.due = request.take<Millis>();
  epoch.is_promotion = request.take<bool>();
  epoch.adopted = request.take<std::set<std::string>>();
  return packed(prepare_takeover(reader, epoch));
}

}  // namespace lockstep
