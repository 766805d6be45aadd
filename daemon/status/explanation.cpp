#include "daemon/status/explanation.hpp"

#include <algorithm>
#include <cmath>

#include "backtest/report/output.hpp"
#include "backtest/report/text.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

std::string signed_money(double amount, double cash) {
  return fmt::format("{:+.{}f}", amount, money_decimals(cash));
}

std::string in_words(std::string cause) {
  std::ranges::replace(cause, '_', ' ');
  return cause;
}

double gap_of(const Json& alignment) {
  return alignment.at("live_profit").get<double>() - alignment.at("backtest_profit").get<double>();
}

/// Those that are more than rounding, the largest first.
std::vector<std::pair<std::string, double>> ranked_causes(const Json& alignment, double cash) {
  std::vector<std::pair<std::string, double>> causes;
  for (const auto& [name, amount] : alignment.at("causes").get_ref<const Json::object_t&>()) {
    if (std::abs(amount.get<double>()) >= 5e-7 * cash) causes.emplace_back(name, amount);
  }
  std::ranges::sort(causes, {}, [](const auto& cause) {
    return std::pair(-std::abs(cause.second), cause.first);
  });
  return causes;
}

Json match_at(const Rows& row) {
  Json match{{"id", row.integer(0)}, {"evaluation", row.integer(1)}};
  match.update(Json::parse(row.text(2)));
  return match;
}

std::string name_of_trade(const Json& match) {
  return match.at("trade_id").is_null() ? "b" + to_text(match.at("id"))
                                        : to_text(match.at("trade_id"));
}

std::string describe_side(const char* who, const Json& trade, double cash) {
  if (trade.is_null()) return fmt::format("{} made no trade.\n", who);
  return fmt::format(
      "{} went {} {:.8g} at {:.8g} on {}, and left at {:.8g} on {} by its {}: {}.\n", who,
      trade.at("side").get<std::string>(), trade.at("quantity").get<double>(),
      trade.at("entry_price").get<double>(), trade.at("entry_time").get<std::string>(),
      trade.at("exit_price").get<double>(), trade.at("exit_time").get<std::string>(),
      trade.at("exit_reason").get<std::string>(), signed_money(trade.at("profit"), cash));
}

std::string tell_story(const Json& match, double cash) {
  std::string story =
      fmt::format("Trade {}, {}, signalled on the candle of {}.\n", name_of_trade(match),
                  match.at("pair").get<std::string>(), match.at("signal_time").get<std::string>());
  story += describe_side("The backtest", match.at("backtest"), cash);
  story += describe_side("The daemon", match.at("live"), cash);
  if (match.at("causes").empty()) return story + "The two agree.\n";
  story += fmt::format("The difference is {}:\n", signed_money(match.at("gap"), cash));
  for (const Json& step : match.at("causes")) {
    story += fmt::format("{:>12}  {}\n", signed_money(step.at("amount"), cash),
                         step.at("text").get<std::string>());
  }
  return story;
}

Json one_trade(Database& journal, const std::string& trade, double cash) {
  const bool is_match = trade.starts_with('b');
  const auto id = parse_integer(std::string_view(trade).substr(is_match ? 1 : 0));
  if (!id || *id < 1) {
    throw InputError(
        "{} is not a trade; give a live trade's id, or b12 for one that `lockstep explain` lists "
        "so",
        excerpt(trade));
  }
  Rows row = journal.query(fmt::format("SELECT id, evaluation, result FROM matches WHERE {} = ?",
                                       is_match ? "id" : "trade_id"),
                           *id);
  if (row.next()) {
    const Json match = match_at(row);
    return {{"text", tell_story(match, cash)}, {"match", match}};
  }
  if (!is_match && journal.integer("SELECT id FROM trades WHERE id = ?", *id)) {
    throw InputError(
        "trade {} is not explained yet; it waits for the next evaluation, or for the backtest to "
        "close its own",
        trade);
  }
  throw InputError("there is no trade {}", trade);
}

Json all_trades(Database& journal, double cash) {
  Rows latest = journal.query("SELECT result FROM evaluations ORDER BY id DESC LIMIT 1");
  if (!latest.next()) return {{"text", "Nothing has been evaluated yet.\n"}};
  const Json evaluation = Json::parse(latest.text(0));
  const Json& alignment = evaluation.at("alignment");
  std::string text = fmt::format(
      "Through {}, live trades made {} and the backtest's {}: a difference of {}.\n",
      evaluation.at("last_candle").get<std::string>(),
      signed_money(alignment.at("live_profit"), cash),
      signed_money(alignment.at("backtest_profit"), cash), signed_money(gap_of(alignment), cash));
  for (const auto& [cause, amount] : ranked_causes(alignment, cash)) {
    text += fmt::format("{:>12}  {}\n", signed_money(amount, cash), in_words(cause));
  }
  const Json& decisions = evaluation.at("decisions");
  text += fmt::format("Of {} decisions, {} differ from the backtest's.\n",
                      to_text(decisions.at("checked")), to_text(decisions.at("mismatches")));
  if (const Json& first = decisions.at("first_mismatch"); !first.is_null())
    text += "The first: " + first.get<std::string>() + ".\n";

  Json largest = Json::array();
  TextRows table{{"trade", "pair", "signalled", "difference", "mostly"}};
  for (Rows rows = journal.query(
           "SELECT * FROM (SELECT id, evaluation, result FROM matches ORDER BY id DESC LIMIT 1000)"
           " WHERE json_array_length(result, '$.causes') > 0 ORDER BY abs(json_extract(result, "
           "'$.gap')) DESC LIMIT 5");
       rows.next();) {
    const Json& match = largest.emplace_back(match_at(rows));
    const auto main = std::ranges::max_element(
        match.at("causes").get_ref<const Json::array_t&>(), {},
        [](const Json& step) { return std::abs(step.at("amount").get<double>()); });
    table.push_back({name_of_trade(match), match.at("pair"), match.at("signal_time"),
                     signed_money(match.at("gap"), cash), in_words(main->at("cause"))});
  }
  if (!largest.empty())
    text += "\nThe largest recent differences, of which `lockstep explain TRADE` tells more:\n" +
            describe_table(table);
  return {{"text", text}, {"alignment", alignment}, {"largest", largest}};
}

}  // namespace

Json agreement_of(const Json& status) {
  const auto answer = [](const char* level, const std::string& text) {
    return Json{{"level", level}, {"text", text}};
  };
  if (status.at("decisions").is_null()) return answer("unknown", "Nothing has been evaluated yet.");
  if (status.at("guards").at("mismatch").at("value") != 0) {
    return answer("disagree",
                  "Live and backtest disagree: they have decided differently on the same candles.");
  }
  const Json& alignment = status.at("alignment");
  const double cash = status.at("terms").at("cash");
  const auto causes = ranked_causes(alignment, cash);
  if (causes.empty()) {
    const bool has_trades = alignment.at("matched") != 0;
    return answer("agree",
                  has_trades
                      ? "Live and backtest agree."
                      : "Live and backtest agree on every decision; no trade has closed yet.");
  }
  double sizes = 0;
  for (const auto& [cause, amount] : causes) sizes += std::abs(amount);
  const double unexplained = alignment.at("causes").at("unexplained");
  const double gap = gap_of(alignment);
  const std::string standing =
      fmt::format("Live is {} {} the backtest", describe_money(std::abs(gap), cash),
                  gap < 0 ? "behind" : "ahead of");
  if (std::abs(unexplained) > 0.05 * sizes) {
    return answer("disagree", fmt::format("{}, and {} is unexplained.", standing,
                                          signed_money(unexplained, cash)));
  }
  return answer("explained", fmt::format("{}, and the causes are known; the largest is {} ({}).",
                                         standing, in_words(causes.front().first),
                                         signed_money(causes.front().second, cash)));
}

Json explanation(Database& journal, const std::string& trade) {
  Rows row = journal.query("SELECT json_extract(settings, '$.terms.cash') FROM epochs LIMIT 1");
  const double cash = row.next() ? row.real(0) : 1;
  return trade.empty() ? all_trades(journal, cash) : one_trade(journal, trade, cash);
}

std::string describe_calibration(const Json& calibration) {
  TextRows table{{"cost", "basis points", "95% within", "orders", "used"}};
  for (const auto& [name, estimate] :
       calibration.at("estimates").get_ref<const Json::object_t&>()) {
    const auto points = [&](const Json& fraction) {
      return describe_figure(std::round(1e6 * figure_in(fraction)) / 100 + 0.0, Unit::ratio, 1);
    };
    table.push_back({in_words(name), points(estimate.at("value")), points(estimate.at("error")),
                     to_text(estimate.at("samples")),
                     calibration.at("costs").contains(name) ? "yes" : "no"});
  }
  return describe_table(table);
}

}  // namespace lockstep
