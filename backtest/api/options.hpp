// The options that the program and Python share, each declared once. A function adds a request's
// options to a table, bound to its members, so the request must outlive the table.
#pragma once

#include <string_view>

#include "backtest/api/option_table.hpp"
#include "backtest/api/requests.hpp"

namespace lockstep {

inline constexpr const char* which_source_help =
    "Whose candles to take from the store, where it has several";

void add_options(OptionTable& table, ExperimentRequest& request);
void add_options(OptionTable& table, BacktestRequest& request);
/// A caller that has another source of sets can leave the grid optional.
void add_options(OptionTable& table, SweepRequest& request, bool needs_grid = true);
void add_options(OptionTable& table, MonteCarloRequest& request);
void add_options(OptionTable& table, OptimizeRequest& request);
void add_options(OptionTable& table, WalkForwardRequest& request);
/// Adds all but the files, which the caller takes in its own way.
void add_options(OptionTable& table, CandleSource& source,
                 const std::string& source_help = which_source_help);

// The parts below also serve commands that need less than a whole experiment.

/// `by_default` says what is traded when no files are given.
void add_dataset_options(OptionTable& table, DatasetRequest& data, std::string_view by_default);
void add_options(OptionTable& table, MarketRequest& market, StoreChoice& store);
void add_options(OptionTable& table, TradingRequest& trading);
void add_options(OptionTable& table, SearchRequest& search, const std::string& trials_help);
/// The search and the windows of a walk-forward.
void add_window_options(OptionTable& table, WalkForwardRequest& request);
void add_options(OptionTable& table, SetRanking& ranking);
void add_options(OptionTable& table, Compute& compute);
/// With an empty `source_help`, there is no option for the source.
void add_options(OptionTable& table, StoreChoice& store, const std::string& source_help);

}  // namespace lockstep
