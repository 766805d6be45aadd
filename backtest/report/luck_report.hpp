// Walk-forward and Monte Carlo results, as JSON, CSV and chapters.
#pragma once

#include "backtest/report/html/document.hpp"
#include "backtest/validation/monte_carlo.hpp"
#include "backtest/validation/walk_forward.hpp"

namespace lockstep {

/// Returns the range's times as `from` and `to`, with the meaning of the options of those names.
Json range_json(const BacktestContext& context, const RowRange& range);

/// Returns the keys `benchmark` and `earlier` (the earlier searches) of a result.
Json edge_json(const Market& market, const Edge& edge);
/// `benchmark` is that key of edge_json(). `subject` names the strategy's row.
Chapter benchmark_chapter(const Json& benchmark, const std::string& subject);
std::string benchmark_svg(const Benchmark& benchmark, const std::string& subject, double cash);

Json walk_forward_json(const BacktestContext& context, const WalkForward& walk);
Chapter walk_forward_chapter(const BacktestContext& context, const WalkForward& walk);
void write_equity_csv(std::ostream& out, const Market& market, const WalkForward& walk);

Json monte_carlo_json(const MonteCarlo& result);
Chapter monte_carlo_chapter(const BacktestContext& context, const RowRange& rows,
                            const MonteCarlo& result, bool with_fan);
void write_paths_csv(std::ostream& out, const MonteCarlo& result);

}  // namespace lockstep
