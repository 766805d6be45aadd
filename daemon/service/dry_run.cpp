#include "daemon/service/dry_run.hpp"

#include "base/system/temporary_folder.hpp"
#include "base/text.hpp"
#include "daemon/engine/engine.hpp"
#include "daemon/epochs/epochs.hpp"
#include "daemon/evaluation/checkpoint.hpp"
#include "daemon/inputs/bar_enricher.hpp"
#include "daemon/journal/schema.hpp"
#include "daemon/workers/hosted_strategies.hpp"
#include "daemon/workers/takeover.hpp"

namespace lockstep {
namespace {

/// A journal as a start would find it: the folder's own, or a migrated copy.
struct DryRun {
  JournalReader& journal;
  std::filesystem::path copy;
  std::stop_token stop;
};

void try_strategy(const DryRun& run, const Epoch& latest, const Config& config) {
  Settings settings = retuned(latest.settings, config);
  settings.code_id = config.strategy.module->code_id;
  const Millis start = run.journal.next_candle().value_or(latest.start);
  Epoch epoch{latest.id + 1, start, latest.warmup, settings};
  warm_up_all_pairs(epoch);
  warm_up_in_worker(run.journal, epoch, run.copy, run.stop);
}

std::string try_current(const DryRun& run, const Config& config) {
  JournalReader& journal = run.journal;
  check_continuity(journal, config);
  const auto epoch = journal.latest_epoch();
  if (!epoch) return "";
  const Settings& settings = epoch->settings;
  EngineState state = journal.engine_state(settings);
  std::string found =
      fmt::format("; {} open", std::ranges::count_if(state.pairs, [](const PairState& pair) {
                    return pair.position.has_value();
                  }));
  if (settings.code_id == config.strategy.module->code_id) {
    const Engine resumed(settings, std::move(state), {}, strategies_in_worker);
  } else {
    found += "; the strategy's code is new, so it will be warmed up again";
  }
  const Config next = with_held_pairs(config);
  const ColumnFiles columns(next.column_files, *next.strategy.module, next.pairs,
                            next.column_request);
  try_strategy(run, *epoch, next);
  return next.leaving.empty() ? found : found + "; kept for their exits: " + join(next.leaving);
}

std::string try_start(const Config& config, const std::stop_token& stop) {
  measure_in_worker(config.strategy, config.venue.timeframe);
  auto journal = JournalReader::open_if_present(config.state);
  if (!journal) return "new";
  check_journal(config.state);
  const std::int64_t version = journal->format_version();
  std::string found = "continues its journal";
  std::optional<TemporaryFolder> scratch;
  std::filesystem::path copy;
  if (version < current_journal_version()) {
    copy = journal_file(scratch.emplace().path());
    journal.emplace(journal->migrated_copy(copy));
    found += fmt::format(", once that is migrated from format {} to {}", version,
                         current_journal_version());
  }
  journal->in_one_snapshot([&] { found += try_current({*journal, copy, stop}, config); });
  return found;
}

}  // namespace

void check_journal(const std::filesystem::path& state_folder) {
  auto journal = JournalReader::open_if_present(state_folder);
  if (!journal) return;
  journal->check_integrity();
  Checkpoint::load(journal->shadow_checkpoint());
}

std::string try_journal(const Config& config, const std::stop_token& stop) {
  try {
    return try_start(config, stop);
  } catch (const StrategyFault& fault) {
    throw InputError("{}", fault.what());
  }
}

}  // namespace lockstep
