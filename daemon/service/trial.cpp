#include "daemon/service/trial.hpp"

#include "base/temporary_folder.hpp"
#include "base/text.hpp"
#include "daemon/briefing.hpp"
#include "daemon/engine/engine.hpp"
#include "daemon/epochs.hpp"
#include "daemon/evaluation/checkpoint.hpp"
#include "daemon/journal/schema.hpp"
#include "daemon/succession.hpp"

namespace lockstep {
namespace {

void try_strategy(JournalReader& journal, Epoch epoch, const Config& config) {
  epoch.settings = retuned(epoch.settings, config);
  Succession succession(journal, epoch, journal.next_candle().value_or(epoch.start), false);
  for (std::size_t pair = 0; pair < epoch.settings.pairs.size(); ++pair) {
    Plan plan;
    succession.take_over(pair, succession.live_history(pair), {}, plan);
  }
}

std::string try_current(JournalReader& journal, const Config& config) {
  check_continuity(journal, config);
  const auto epoch = journal.latest_epoch();
  if (!epoch) return "";
  const Settings& settings = epoch->settings;
  EngineState state = journal.engine_state(settings);
  std::string found =
      fmt::format("; {} open", std::ranges::count_if(state.pairs, [](const PairState& pair) {
                    return pair.holding.has_value();
                  }));
  if (settings.code_id == config.strategy.module->code_id) {
    const Engine resumed(settings, std::move(state));
  } else {
    found += "; the strategy's code is new, so it will be warmed up again";
  }
  const Config next = with_held_pairs(config);
  const ColumnFiles columns(next.column_files, *next.strategy.module, next.pairs);
  try_strategy(journal, *epoch, next);
  Checkpoint::load(journal.shadow_checkpoint());
  return next.leaving.empty() ? found : found + "; kept for their exits: " + join(next.leaving);
}

}  // namespace

std::string try_journal(const Config& config) {
  auto journal = JournalReader::open_if_present(config.state);
  if (!journal) return "new";
  const std::filesystem::path file = journal_file(config.state);
  check_integrity(journal->database(), file);
  const std::int64_t version = journal_version(journal->database(), file);
  std::string found = "continues its journal";
  std::optional<TemporaryFolder> scratch;
  if (version < current_journal_version()) {
    const std::filesystem::path copy = journal_file(scratch.emplace().path());
    copy_journal(journal->database(), copy);
    Database database(copy, Database::Access::write);
    migrate(database, copy, false);
    journal.emplace(config.state, copy);
    found += fmt::format(", once that is migrated from format {} to {}", version,
                         current_journal_version());
  }
  journal->database().transact([&] { found += try_current(*journal, config); });
  return found;
}

}  // namespace lockstep
