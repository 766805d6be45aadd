#include "daemon/status/evaluation_news.hpp"

#include <algorithm>

#include <spdlog/spdlog.h>

#include "backtest/report/output.hpp"
#include "base/json.hpp"
#include "daemon/status/describe.hpp"

namespace lockstep {

void EvaluationNews::act_on_guards(const Json& guards) const {
  for (const Json& guard : guards) {
    if (guard.at("new") != true) continue;
    const std::string why = guard.at("text");
    spdlog::warn("{}", why);
    callbacks_.note("guard", why);
    if (guard.at("action") == name_of(GuardAction::pause))
      callbacks_.pause(why + "; `lockstep resume` lifts that");
  }
}

bool EvaluationNews::on_result(const Evaluated& evaluated) {
  const EvaluationRecord& record = evaluated.record;
  const auto result = std::make_shared<const Json>(Json::parse(record.result));
  // First, so that no crash can leave a guard tripped and its pause undone.
  act_on_guards(result->at("guards"));
  try {
    journal_.add_evaluation(record);
  } catch (const DiskFull& error) {
    if (config_.mode != Mode::live) throw;
    on_failure(error.what());
    return false;
  }
  if (!record.revisions.empty()) callbacks_.note("revised", describe_revisions(record.revisions));
  const auto backend = std::make_shared<const Json>(result->at("backend"));
  if (backend->at("name") != board_.copy().backend->at("name")) {
    spdlog::warn("evaluation has moved to {}", describe_backend(*backend));
    callbacks_.note("backend_changed", describe_backend(*backend));
  }
  for (const std::string& omission : evaluated.omissions) {
    if (std::ranges::count(board_.copy().omissions, omission) > 0) continue;
    spdlog::warn("{}", omission);
    callbacks_.note("evaluation_failed", omission);
  }
  board_.update([&](Status& status) {
    status.omissions = evaluated.omissions;
    status.evaluation = result;
    status.backend = backend;
    status.evaluation_error.clear();
  });
  callbacks_.announce(describe_evaluation(*result, config_.terms.cash));
  return true;
}

void EvaluationNews::on_failure(const std::string& cause) {
  spdlog::error("the evaluation failed: {}", cause);
  callbacks_.note("evaluation_failed", cause);
  board_.update([&](Status& status) { status.evaluation_error = cause; });
}

}  // namespace lockstep
