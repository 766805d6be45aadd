#include "daemon/journal/queries/rounds.hpp"

#include "backtest/report/output.hpp"
#include "base/json.hpp"

namespace lockstep {
namespace {

constexpr std::string_view select_rounds = "SELECT id, time, state, due_time, result FROM rounds";

Contestant contestant_from_json(const Json& side) {
  if (side.is_null()) return {};
  return {named_params_from_json(side.at("params")), describe_params(side.at("params"))};
}

RoundRecord round_at(const Rows& row) {
  const Json result = parse_json(row.text(4));
  return {.id = row.integer(0),
          .time = row.integer(1),
          .state = from_name<RoundState>(row.text(2)),
          .due = row.maybe_integer(3),
          .verdict = {.incumbent = contestant_from_json(result.at("incumbent")),
                      .challenger = contestant_from_json(result.at("challenger")),
                      .won = result.at("won").get<bool>(),
                      .reason = result.at("reason").get<std::string>(),
                      .weights = result.at("weights").get<PairWeights>()},
          .result = row.text(4)};
}

}  // namespace

std::optional<RoundRecord> latest_round(JournalReader& journal) {
  Rows row = journal.database().query(fmt::format("{} ORDER BY id DESC LIMIT 1", select_rounds));
  return row.next() ? std::optional(round_at(row)) : std::nullopt;
}

std::optional<RoundRecord> round_that_promoted(JournalReader& journal, const NamedParams& params) {
  for (Rows rows = journal.database().query(
           fmt::format("{} WHERE state = ? ORDER BY id DESC", select_rounds),
           name_of(RoundState::promoted));
       rows.next();) {
    RoundRecord round = round_at(rows);
    if (round.verdict.challenger.params == params) return round;
  }
  return std::nullopt;
}

}  // namespace lockstep
