#pragma once

#include <string>

#include "support/process.hpp"

namespace lockstep::test {

/// A strategy author's workplace for tests: a folder and a cache of its own. The folder starts with
/// hourly candles of BTC/USDT and ETH/USDT.
class Author {
 public:
  Author();

  /// The arguments with which `env` runs Lockstep in the folder. Leading NAME=VALUE words set
  /// variables.
  Words command(const Words& arguments) const;
  Outcome run(const Words& arguments) const;
  /// Adds --json, and throws unless the command succeeds.
  Json json(const Words& arguments) const;
  /// Returns the command's error message. Throws unless the exit status is 2.
  std::string refusal(const Words& arguments) const;

  Scratch folder;
};

/// The arguments of a backtest and of a sweep on ETH/USDT.
Words backtest_of(const std::string& strategy);
Words sweep_of(const std::string& strategy, const std::string& grid);

inline const Words no_compiler{"CXX=", "PATH=/nonexistent"};

/// Replaces `part` in `text`, and throws if it is not there.
std::string replaced(std::string text, const std::string& part, const std::string& by);

}  // namespace lockstep::test
