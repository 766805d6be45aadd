#include "daemon/status/explanation.hpp"

#include <algorithm>
#include <cmath>

#include "backtest/report/output.hpp"
#include "backtest/report/text.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "daemon/journal/queries/matches.hpp"

namespace lockstep {
namespace {

std::string signed_money(double amount, double cash) {
  return fmt::format("{:+.{}f}", amount, money_decimals(cash));
}

std::string in_words(std::string cause) {
  std::ranges::replace(cause, '_', ' ');
  return cause;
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

std::string describe_match(const Json& match, double cash) {
  std::string text =
      fmt::format("Trade {}, {}, signalled on the candle of {}.\n", name_of_trade(match),
                  match.at("pair").get<std::string>(), match.at("signal_time").get<std::string>());
  text += describe_side("The backtest", match.at("backtest"), cash);
  text += describe_side("The daemon", match.at("live"), cash);
  if (match.at("causes").empty()) return text + "The two agree.\n";
  text += fmt::format("The difference is {}:\n", signed_money(match.at("gap"), cash));
  for (const Json& step : match.at("causes")) {
    text += fmt::format("{:>12}  {}\n", signed_money(step.at("amount"), cash),
                        step.at("text").get<std::string>());
  }
  return text;
}

Json one_trade(JournalReader& journal, const std::string& trade, double cash) {
  const bool is_match = trade.starts_with('b');
  const auto id = parse_integer(std::string_view(trade).substr(is_match ? 1 : 0));
  if (!id || *id < 1) {
    throw InputError(
        "{} is not a trade; give a live trade's id, or b12 for one that `lockstep explain` lists "
        "so",
        excerpt(trade));
  }
  const Json match = is_match ? match_by_id(journal, *id) : match_of_trade(journal, *id);
  if (!match.is_null()) return {{"text", describe_match(match, cash)}, {"match", match}};
  if (!is_match && has_trade(journal, *id)) {
    throw InputError(
        "trade {} is not explained yet; it waits for the next evaluation, or for the backtest to "
        "close its own",
        trade);
  }
  throw InputError("there is no trade {}", trade);
}

Json all_trades(JournalReader& journal, double cash) {
  const Json evaluation = journal.latest_evaluation();
  if (evaluation.is_null()) return {{"text", "Nothing has been evaluated yet.\n"}};
  const Alignment alignment = Alignment::from_json(evaluation.at("alignment"));
  std::string text = fmt::format(
      "Through {}, live trades made {} and the backtest's {}: a difference of {}.\n",
      evaluation.at("last_candle").get<std::string>(), signed_money(alignment.live_profit, cash),
      signed_money(alignment.backtest_profit, cash), signed_money(alignment.gap(), cash));
  for (const auto& [cause, amount] : alignment.ranked_causes(cash)) {
    text += fmt::format("{:>12}  {}\n", signed_money(amount, cash), in_words(cause));
  }
  const Json& decisions = evaluation.at("decisions");
  text += fmt::format("Of {} decisions, {} differ from the backtest's.\n",
                      to_text(decisions.at("checked")), to_text(decisions.at("mismatches")));
  if (const Json& first = decisions.at("first_mismatch"); !first.is_null())
    text += "The first: " + first.get<std::string>() + ".\n";

  const Json largest = largest_recent_differences(journal);
  TextRows table{{"trade", "pair", "signalled", "difference", "mostly"}};
  for (const Json& match : largest) {
    const auto main = std::ranges::max_element(
        match.at("causes").get_ref<const Json::array_t&>(), {},
        [](const Json& step) { return std::abs(step.at("amount").get<double>()); });
    table.push_back({name_of_trade(match), match.at("pair"), match.at("signal_time"),
                     signed_money(match.at("gap"), cash), in_words(main->at("cause"))});
  }
  if (!largest.empty())
    text += "\nThe largest recent differences, of which `lockstep explain TRADE` tells more:\n" +
            describe_table(table);
  return {{"text", text}, {"alignment", evaluation.at("alignment")}, {"largest", largest}};
}

}  // namespace

Agreement agreement_of(const EvaluationSummary& evaluation, double cash) {
  if (evaluation.has_recent_mismatch()) {
    return {AgreementLevel::disagree,
            "Live and backtest disagree: they have decided differently on the same candles."};
  }
  const Alignment& alignment = evaluation.alignment;
  const auto causes = alignment.ranked_causes(cash);
  if (causes.empty()) {
    return {AgreementLevel::agree,
            alignment.matched != 0
                ? "Live and backtest agree."
                : "Live and backtest agree on every decision; no trade has closed yet."};
  }
  double sizes = 0;
  for (const auto& [cause, amount] : causes) sizes += std::abs(amount);
  const double unexplained = alignment.amount_of(Cause::unexplained);
  const double gap = alignment.gap();
  const std::string standing =
      fmt::format("Live is {} {} the backtest", describe_money(std::abs(gap), cash),
                  gap < 0 ? "behind" : "ahead of");
  if (std::abs(unexplained) > 0.05 * sizes) {
    return {AgreementLevel::disagree,
            fmt::format("{}, and {} is unexplained.", standing, signed_money(unexplained, cash))};
  }
  return {AgreementLevel::explained,
          fmt::format("{}, and the causes are known; the largest is {} ({}).", standing,
                      in_words(causes.front().first), signed_money(causes.front().second, cash))};
}

Json explanation(JournalReader& journal, const std::string& trade) {
  const double cash = first_capital(journal).value_or(1);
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
