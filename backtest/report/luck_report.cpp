#include "backtest/report/luck_report.hpp"

#include <ostream>

#include "backtest/report/analysis/curves.hpp"
#include "backtest/report/html/plots.hpp"
#include "backtest/report/output.hpp"
#include "backtest/validation/statistics/statistics.hpp"
#include "base/json.hpp"

namespace lockstep {
namespace {

std::string walk_forward_svg(const BacktestContext& context, const WalkForward& walk) {
  constexpr std::size_t most_marks = 60;
  const Market& market = *context.market;
  const std::vector<double> held =
      buy_and_hold(market, walk.tested.first, context.terms.cash).equity;
  TimePlot plot =
      plot_over_rows(market, walk.tested.first,
                     {{"Buy and hold", "other", held}, {"Out of sample", "main", walk.equity}});
  for (const WalkStep& step : walk.steps) {
    if (walk.steps.size() <= most_marks) plot.marks.push_back(market.time(step.split.test.first));
  }
  return plot.svg();
}

std::string fan_svg(const Market& market, const Fan& fan) {
  TimePlot plot{.curves = {{fmt::format("5% to 95% of {} paths", fan.paths), "outer", fan.bands[0],
                            fan.bands[4]},
                           {"25% to 75%", "inner", fan.bands[1], fan.bands[3]},
                           {"Median", "main", fan.bands[2]},
                           {"Real candles", "other", fan.real}}};
  for (const std::size_t row : fan.rows) plot.times.push_back(market.time(row));
  return plot.svg();
}

Metrics metrics_at(const MonteCarlo& result, int percent) {
  Metrics metrics{};
  for (const MetricField& field : metric_fields)
    metrics.*field.value = result.percentile_of(field.value, percent / 100.0);
  return metrics;
}

double risk_of_ruin(const MonteCarlo& result) {
  // The test is negated so that a path whose drawdown is NaN counts as ruined.
  return result.share_of_paths(
      [&](const Metrics& path) { return !(path.max_drawdown < result.settings.ruin); });
}

double chance_of_loss(const MonteCarlo& result) {
  return result.share_of_paths([](const Metrics& path) { return path.total_return < 0; });
}

}  // namespace

Json range_json(const BacktestContext& context, const RowRange& range) {
  return {{"from", format_time(context.market->time(range.first))},
          {"to", format_time(context.end_time(range))}};
}

Json edge_json(const Market& market, const Edge& edge) {
  const Benchmark& benchmark = edge.benchmark;
  const auto outcome = [](const Benchmark::Outcome& of) {
    return Json{{"total_return", of.total_return},
                {"max_drawdown", of.max_drawdown},
                {"sharpe", of.sharpe}};
  };
  Json exposures = Json::object();
  for (std::size_t pair = 0; pair < benchmark.exposures.size(); ++pair)
    exposures[market.pairs()[pair]] = benchmark.exposures[pair];
  return {{"benchmark",
           {{"exposure", benchmark.exposure},
            {"exposures", exposures},
            {"strategy", outcome(benchmark.strategy)},
            {"same_exposure", outcome(benchmark.same_exposure)},
            {"buy_and_hold", outcome(benchmark.buy_and_hold)},
            {"information_ratio", edge.active.sharpe},
            {"luck_ratio", edge.active.bar},
            {"needed_ratio", edge.active.needed},
            {"confidence", edge.active.confidence}}},
          {"earlier",
           {{"recorded", edge.earlier.is_recorded},
            {"searches", edge.earlier.searches},
            {"trials", static_cast<std::size_t>(edge.earlier.trials)},
            {"holdout_looks", edge.earlier.holdout_looks}}}};
}

Chapter benchmark_chapter(const Json& benchmark, const std::string& subject) {
  Chapter chapter{
      "Against holding the market",
      {fmt::format("The benchmark keeps {:.0f}% of its equity in the market, which follows the {} "
                   "most closely, and pays no costs. Drawdowns are those at the days' ends.",
                   100 * figure_in(benchmark.at("exposure")), subject)}};
  chapter.table = {{"", "total_return", "max_drawdown", "sharpe"}};
  for (const auto& [label, key] : {std::pair(subject.c_str(), "strategy"),
                                   {"same exposure", "same_exposure"},
                                   {"buy and hold", "buy_and_hold"}}) {
    const Json& outcome = benchmark.at(key);
    chapter.table.push_back(
        {label, describe_figure(figure_in(outcome.at("total_return")), Unit::fraction, 1),
         describe_figure(figure_in(outcome.at("max_drawdown")), Unit::fraction, 1),
         describe_figure(figure_in(outcome.at("sharpe")), Unit::ratio, 1)});
  }
  return chapter;
}

std::string benchmark_svg(const Benchmark& benchmark, const std::string& subject, double cash) {
  constexpr std::size_t most_points = 1000;
  TimePlot plot{.curves = {{"Holding with the same exposure", "other"}, {subject, "main"}}};
  const std::size_t shown = std::min(benchmark.times.size(), most_points);
  for (std::size_t point = 0; point < shown; ++point) {
    const std::size_t day = spread_index(point, shown, benchmark.times.size());
    plot.times.push_back(benchmark.times[day]);
    plot.curves[0].values.push_back(cash * benchmark.same_exposure.growth[day]);
    plot.curves[1].values.push_back(cash * benchmark.strategy.growth[day]);
  }
  return plot.svg();
}

Json walk_forward_json(const BacktestContext& context, const WalkForward& walk) {
  Json windows = Json::array();
  for (const WalkStep& step : walk.steps) {
    Json train = Json::array();
    for (const RowRange& range : step.split.train) train.push_back(range_json(context, range));
    const bool found = step.winner.exists();
    windows.push_back(
        {{"train", train},
         {"test", range_json(context, step.split.test)},
         {"params",
          found ? params_json(context.strategy.module->params, step.winner.trial.params) : Json()},
         {"train_metrics", found ? metrics_json(step.winner.trial.metrics) : Json()},
         {"test_metrics", metrics_json(step.tested)}});
  }
  return {{"trials", walk.trials_made},
          {"windows", windows},
          {"metrics", metrics_json(walk.metrics)},
          {"efficiency", ratio(walk.metrics.sharpe, walk.mean_train_sharpe)},
          {"probabilistic_sharpe", walk.probability},
          {"verdict", walk.verdict.json()},
          {"digest", walk.digest}};
}

Chapter walk_forward_chapter(const BacktestContext& context, const WalkForward& walk) {
  const double cash = context.terms.cash;
  Chapter chapter{
      "Walk-forward",
      {fmt::format(
          "Each test trades the winner of a search that has not seen it; {} trials in all.",
          walk.trials_made)}};
  chapter.table = {headline_names({"test from", "winner", "sharpe searched"})};
  for (const WalkStep& step : walk.steps) {
    const Trial& winner = step.winner.trial;
    const bool found = step.winner.exists();
    chapter.table.push_back(headline_cells(
        {format_time(context.market->time(step.split.test.first)),
         found ? describe_params(params_json(context.strategy.module->params, winner.params))
               : "none: every trial failed",
         describe_figure(found ? winner.metrics.sharpe : undefined, Unit::ratio, cash)},
        metrics_json(step.tested), cash));
  }
  chapter.table.push_back(
      headline_cells({"stitched", "", describe_figure(walk.mean_train_sharpe, Unit::ratio, cash)},
                     metrics_json(walk.metrics), cash));
  chapter.charts.push_back(walk_forward_svg(context, walk));
  return chapter;
}

void write_equity_csv(std::ostream& out, const Market& market, const WalkForward& walk) {
  out << "time,window,equity\n";
  for (std::size_t window = 0; window < walk.steps.size(); ++window) {
    const RowRange& test = walk.steps[window].split.test;
    for (std::size_t row = test.first; row < test.end; ++row) {
      out << fmt::format("{},{},{}\n", format_time(market.time(row)), window + 1,
                         csv_number(walk.equity[row - walk.tested.first]));
    }
  }
}

Json monte_carlo_json(const MonteCarlo& result) {
  Json percentiles;
  for (const int percent : reported_percentiles)
    percentiles[std::to_string(percent)] = metrics_json(metrics_at(result, percent));
  return {{"model", name_of(result.settings.model)},
          {"paths", result.paths.size()},
          {"seed", result.settings.seed},
          {"block", result.block},
          {"metrics", metrics_json(result.real)},
          {"percentiles", percentiles},
          {"ruin", result.settings.ruin},
          {"risk_of_ruin", risk_of_ruin(result)},
          {"loss_probability", chance_of_loss(result)},
          {"seconds", result.seconds},
          {"digest", result.digest}};
}

Chapter monte_carlo_chapter(const BacktestContext& context, const RowRange& rows,
                            const MonteCarlo& result, bool with_fan) {
  const double cash = context.terms.cash;
  Chapter chapter{"Monte Carlo"};
  chapter.paragraphs = {
      fmt::format(
          "The strategy on {} paths {}. Each column is ranked on its own.", result.paths.size(),
          result.settings.model == PathModel::gbm
              ? "of geometric Brownian motion, with the drift, volatility and correlation of the "
                "real candles"
              : fmt::format("of real candles, resampled in blocks of {} on average", result.block)),
      fmt::format("It loses money on {:.1f}% of them. The risk of ruin, a drawdown of {:g}% or "
                  "more, is {:.1f}%.",
                  100 * chance_of_loss(result), 100 * result.settings.ruin,
                  100 * risk_of_ruin(result))};
  if (result.real.trades < fewest_observations) {
    chapter.paragraphs.push_back(
        fmt::format("That says little: it takes {} trades, and the real candles give {}.",
                    fewest_observations, result.real.trades));
  }
  if (result.settings.model == PathModel::bootstrap) {
    chapter.paragraphs.emplace_back(
        3 * result.block > static_cast<double>(rows.size())
            ? "The blocks are so long that the paths hardly differ from the real candles."
            : "If its parameters were chosen on these candles, the paths flatter it.");
  }
  chapter.table = {headline_names({"percentile"})};
  for (const int percent : reported_percentiles) {
    chapter.table.push_back(
        headline_cells({std::to_string(percent)}, metrics_json(metrics_at(result, percent)), cash));
  }
  chapter.table.push_back(headline_cells({"real candles"}, metrics_json(result.real), cash));
  if (with_fan)
    chapter.charts.push_back(fan_svg(*context.market, Fan(context, rows, result.settings)));
  return chapter;
}

void write_paths_csv(std::ostream& out, const MonteCarlo& result) {
  out << "path," << metrics_csv_header() << '\n';
  for (std::size_t path = 0; path < result.paths.size(); ++path)
    out << path + 1 << ',' << metrics_csv(result.paths[path]) << '\n';
}

}  // namespace lockstep
