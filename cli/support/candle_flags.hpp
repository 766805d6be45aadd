#pragma once

#include "backtest/api/options.hpp"
#include "cli/support/command.hpp"

namespace lockstep {

/// Gives a `data` command the options that choose its candles: files, or pairs of the store.
inline CandleSource& add_candle_flags(Command& command,
                                      const std::string& source_help = which_source_help) {
  auto& source = command.keep<CandleSource>();
  Option& files = command.argument("FILE", "Candle files, zips or folders",
                                   [&](const auto& file) { source.files.emplace_back(file); });
  files.repeatable = true;
  add_options(command, source, source_help);
  command.add_json_flag();
  return source;
}

}  // namespace lockstep
