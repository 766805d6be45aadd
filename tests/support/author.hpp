#pragma once

#include <string>

#include "support/process.hpp"

namespace lockstep::test {

/// Someone who writes strategies, with a folder to work in and a cache of their own. The folder
/// starts with hourly candles of BTC/USDT and ETH/USDT.
class Author {
 public:
  Author();

  /// Arguments for `env` that run Lockstep there. Leading NAME=VALUE words are its environment.
  Words command(const Words& arguments) const;
  Outcome run(const Words& arguments) const;
  /// Adds --json, and throws unless the command succeeds.
  Json json(const Words& arguments) const;
  /// What it says. Throws unless the exit status is 2.
  std::string refusal(const Words& arguments) const;

  Scratch folder;
};

/// Both on ETH/USDT.
Words backtest_of(const std::string& strategy);
Words sweep_of(const std::string& strategy, const std::string& grid);

inline const Words no_compiler{"CXX=", "PATH=/nonexistent"};

/// Throws unless `part` is there.
std::string replaced(std::string text, const std::string& part, const std::string& by);

}  // namespace lockstep::test
