// Helpers for tests that paper-trade in real processes.
#pragma once

#include "support/process.hpp"

namespace lockstep::test {

/// Compares the journal with `lockstep backtest`, trade by trade and down to the fills.
void check_against_backtest(const std::string& state, const Words& flags);

Words generated_data(const Scratch& scratch, int hours);
Words full_speed_demo(const Scratch& scratch);

/// A daemon's configuration for a running `lockstep exchange`, from what that prints.
std::string configure(const Scratch& scratch, Process& exchange,
                      const std::string& market_keys = "");

}  // namespace lockstep::test
