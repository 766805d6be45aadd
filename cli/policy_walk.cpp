#include "cli/policy_walk.hpp"

#include <algorithm>
#include <ostream>

#include "backtest/adapt/adaptive_walk.hpp"
#include "backtest/names.hpp"
#include "backtest/report/analysis/curves.hpp"
#include "backtest/report/html/document.hpp"
#include "backtest/report/html/plots.hpp"
#include "backtest/report/output.hpp"
#include "base/digest.hpp"
#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"
#include "daemon/config/config.hpp"

namespace lockstep {
namespace {

Json outcome_json(const AdaptiveWalk& walk, double cash) {
  return {{"trades", walk.trades.size()},
          {"final_equity", walk.equity.back()},
          {"total_return", walk.equity.back() / cash - 1},
          {"max_drawdown", std::ranges::max(drawdowns(walk.equity, cash))}};
}

Chapter rounds_chapter(const Json& rounds) {
  Chapter chapter{"Rounds"};
  if (rounds.empty()) {
    chapter.paragraphs.emplace_back(
        "None was held: a round needs the candles of its train and probation, or of its feedback "
        "window.");
    return chapter;
  }
  chapter.table = {{"time", "challenger", "on probation", "its trades", "live parameters",
                    "promoted", "weights"}};
  for (const Json& round : rounds) {
    const auto gain = [&](const char* side) {
      const Json::json_pointer path(fmt::format("/{}/probation/total_return", side));
      return describe_figure(round.contains(path) ? figure_in(round.at(path)) : undefined,
                             Unit::fraction, 1);
    };
    chapter.table.push_back({round.at("time"),
                             round.at("challenger").is_null()
                                 ? "none"
                                 : describe_params(round.at("challenger").at("params")),
                             gain("challenger"),
                             round.at("challenger").is_null()
                                 ? "-"
                                 : to_text(round.at("challenger").at("probation").at("trades")),
                             gain("incumbent"), round.at("won") == true ? "yes" : "no",
                             describe_params(round.at("weights"))});
  }
  return chapter;
}

Chapter outcome_chapter(const Json& result, double cash) {
  Chapter chapter{
      "With and without adaptation",
      {"Every proposal counts as approved. What is open at the end is valued at its close."}};
  chapter.table = {{"parameters", "total_return", "max_drawdown", "trades"}};
  for (const auto& [label, key] : {std::pair("adapted", "metrics"), {"left alone", "unadapted"}}) {
    const Json& own = result.at(key);
    chapter.table.push_back({label, describe_figure(own.at("total_return"), Unit::fraction, cash),
                             describe_figure(own.at("max_drawdown"), Unit::fraction, cash),
                             to_text(own.at("trades"))});
  }
  return chapter;
}

std::string equity_svg(const Experiment& experiment, const AdaptiveWalk& walk,
                       const AdaptiveWalk& alone) {
  TimePlot plot =
      plot_over_rows(experiment.market(), experiment.rows().first,
                     {{"Left alone", "other", alone.equity}, {"Adapted", "main", walk.equity}});
  plot.marks = walk.promotions;
  return plot.svg();
}

void write_tables(const PolicyWalkFiles& files, const Experiment& experiment,
                  const StrategyModule& strategy, const AdaptiveWalk& walk) {
  const Market& market = experiment.market();
  write_output(files.equity, [&](std::ostream& out) {
    out << "time,equity\n";
    for (std::size_t row = 0; row < walk.equity.size(); ++row) {
      out << format_time(market.time(experiment.rows().first + row)) << ','
          << csv_number(walk.equity[row]) << '\n';
    }
  });
  write_output(files.trades, [&](std::ostream& out) {
    out << trades_csv_header << '\n';
    for (const Trade& trade : walk.trades) {
      out << trade_csv_row(trade, market.pairs()[trade.pair], tag_name(strategy, trade.entry_tag),
                           tag_name(strategy, trade.exit_tag))
          << '\n';
    }
  });
}

}  // namespace

void walk_by_policy(const ExperimentFlags& flags, const PolicyWalkFiles& files) {
  std::vector<std::filesystem::path> inputs = flags.files();
  inputs.push_back(files.policy);
  check_outputs(std::array{files.equity, files.trades, files.report}, inputs);
  if (!flags.detail_files.empty())
    throw InputError("--detail: a daemon has no finer candles; leave it out");
  const Policy policy = load_policy(files.policy, flags.trading.strategy);
  const Experiment experiment(flags);
  const BacktestContext context = experiment.context();
  const StrategyModule& strategy = *context.strategy.module;
  const AdaptiveWalk walk = [&] {
    ProgressBar bar("following the policy");
    return AdaptiveWalk(context, experiment.pair_list(), policy, experiment.rows(),
                        [&](double share) { bar.show(share); });
  }();
  const AdaptiveWalk alone(context, experiment.pair_list(), {.mode = AdaptMode::off},
                           experiment.rows());

  const Backend backend =
      context.backend_for(policy.trials, policy.train / experiment.market().timeframe());
  Digest digest;
  for (const double equity : walk.equity) digest.add(equity);
  Json json = experiment.json(backend);
  json.update({{"scheme", "policy"},
               {"rounds", Json::array()},
               {"promotions", Json::array()},
               {"metrics", outcome_json(walk, context.terms.cash)},
               {"unadapted", outcome_json(alone, context.terms.cash)},
               {"digest", digest.finish()}});
  for (const Round& round : walk.rounds) json["rounds"].push_back(round.json());
  for (const Millis time : walk.promotions) json["promotions"].push_back(format_time(time));

  Document document{fmt::format("A policy on {}", strategy.name),
                    experiment.facts(backend, params_json(strategy, context.strategy.params)),
                    {rounds_chapter(json.at("rounds")), outcome_chapter(json, context.terms.cash)}};
  document.facts.push_back({"Policy", describe_policy(policy, context.strategy)});
  document.facts.push_back({"Digest", json.at("digest")});
  document.chapters.back().charts.push_back(equity_svg(experiment, walk, alone));
  write_tables(files, experiment, strategy, walk);
  write_output(files.report, [&](std::ostream& out) { document.write_page(out); });
  Printout{std::move(json), document.text()}.print(flags.trading.json);
}

}  // namespace lockstep
