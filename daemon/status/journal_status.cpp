#include "daemon/status/journal_status.hpp"

#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "base/log.hpp"
#include "daemon/journal/queries/listings.hpp"
#include "daemon/journal/queries/rounds.hpp"

namespace lockstep {

void show_last_run(StatusBoard& board, JournalReader& journal, const Config& config) {
  if (const auto epoch = journal.latest_epoch()) {
    const AccountView view =
        AccountView::of(epoch->settings, journal.engine_state(epoch->settings));
    board.update([&](Status& status) { status.account = view; });
    if (!epoch->settings.promoted.empty() &&
        epoch->settings.configured == named_params(config.strategy))
      show_adaptation(board, journal, epoch->settings);
  }
  const auto result = std::make_shared<const Json>(journal.latest_evaluation());
  if (result->is_null()) return;
  const auto shown = std::make_shared<const ShownEvaluation>(
      ShownEvaluation{EvaluationSummary::from_json(*result), result});
  board.update([&](Status& status) { status.evaluation = shown; });
}

void show_warm_up(StatusBoard& board, JournalReader& journal) {
  const Epoch epoch = journal.latest_epoch().value();
  if (!epoch.shortfall.empty() && epoch.shortfall != board.copy().warm_up_shortfall)
    log_warning("{}", epoch.shortfall);
  board.update([&](Status& status) {
    status.warm_up_from = epoch.start - epoch.warmup;
    status.warm_up_shortfall = epoch.shortfall;
  });
}

void show_adaptation(StatusBoard& board, JournalReader& journal, const Settings& settings) {
  if (settings.strategy.module == nullptr) return;
  const auto params = std::make_shared<const Json>(
      params_json(*settings.strategy.module, settings.strategy.params));
  const Json rounds = list_page(journal, "rounds", {end_of_time, 1}).at("rounds");
  const auto round = rounds.empty() ? nullptr : std::make_shared<const Json>(rounds.front());
  const std::optional<RoundRecord> latest = latest_round(journal);
  board.update([&](Status& status) {
    status.params = params;
    status.weights = settings.pair_list.weights;
    status.round = round;
    status.has_proposal = latest && latest->state == RoundState::proposed;
  });
}

}  // namespace lockstep
