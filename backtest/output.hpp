// Results as JSON and CSV. Numbers read back to the same double.
#pragma once

#include <iosfwd>
#include <span>
#include <string>

#include "backtest/sweep.hpp"
#include "base/json_fwd.hpp"

namespace lockstep {

Json backend_json(const Backend& backend);
Json metrics_json(const Metrics& metrics);
Json params_json(const StrategyModule& strategy, std::span<const double> params);
/// One set of a sweep: its `params` and its `metrics`.
Json set_json(const StrategyModule& strategy, const ParamSets& sets, const SweepResult& result,
              std::size_t set);
Json terms_json(const Terms& terms);
Terms terms_from_json(const Json& json);

/// As flags would set them: "fast=20 slow=100".
std::string describe_params(const Json& params);
std::string describe_terms(const Terms& terms);
/// With the decimals that suit an account of size `cash`: two for 10,000, and more for 1 BTC.
std::string describe_money(double amount, double cash);
std::string describe_metric(const MetricField& field, const Metrics& metrics, double cash);
/// From backend_json(): "simd (AVX2, 16 lanes, 2 threads)", and the fallback reason.
std::string describe_backend(const Json& backend);

/// The columns that every file of trades starts with.
inline constexpr std::string_view trades_csv_header =
    "pair,side,entry_time,exit_time,entry_price,exit_price,quantity,fees,profit,exit_reason,"
    "entry_tag,exit_tag";
std::string trade_csv_row(const Trade& trade, std::string_view pair, std::string_view entry_tag,
                          std::string_view exit_tag);

/// `pairs` names each Trade::pair.
void write_trades_csv(std::ostream& out, const StrategyModule& strategy,
                      std::span<const Trade> trades, std::span<const std::string> pairs);
void write_sweep_csv(std::ostream& out, const StrategyModule& strategy, const ParamSets& sets,
                     const SweepResult& result);

}  // namespace lockstep
