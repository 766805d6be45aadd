#include "daemon/journal/queries/matches.hpp"

#include "base/json.hpp"

namespace lockstep {
namespace {

Json match_at(const Rows& row) {
  Json match{{"id", row.integer(0)}, {"evaluation", row.integer(1)}};
  match.update(parse_json(row.text(2)));
  return match;
}

}  // namespace

Json match_by_id(JournalReader& journal, std::int64_t id) {
  Rows row =
      journal.database().query("SELECT id, evaluation, result FROM matches WHERE id = ?", id);
  return row.next() ? match_at(row) : Json();
}

Json match_of_trade(JournalReader& journal, std::int64_t trade) {
  Rows row = journal.database().query(
      "SELECT id, evaluation, result FROM matches WHERE trade_id = ?", trade);
  return row.next() ? match_at(row) : Json();
}

Json largest_recent_differences(JournalReader& journal) {
  Json largest = Json::array();
  for (Rows rows = journal.database().query(R"sql(
      SELECT * FROM (SELECT id, evaluation, result FROM matches ORDER BY id DESC LIMIT 1000)
      WHERE json_array_length(result, '$.causes') > 0
      ORDER BY abs(json_extract(result, '$.gap')) DESC LIMIT 5)sql");
       rows.next();) {
    largest.push_back(match_at(rows));
  }
  return largest;
}

bool has_trade(JournalReader& journal, std::int64_t trade) {
  return journal.database().integer("SELECT id FROM trades WHERE id = ?", trade).has_value();
}

std::optional<double> first_capital(JournalReader& journal) {
  Rows row =
      journal.database().query("SELECT json_extract(settings, '$.terms.cash') FROM epochs LIMIT 1");
  return row.next() ? std::optional(row.real(0)) : std::nullopt;
}

}  // namespace lockstep
