// Runs tests/strategies/declared.hpp, which all tests compile into one cache.
#pragma once

#include <stdexcept>
#include <string>

#include "support/process.hpp"
#include "support/rough.hpp"

namespace lockstep::test {

inline const std::string declared_strategy = LOCKSTEP_SOURCE "/tests/strategies/declared.hpp";

/// A folder with 1,200 hourly candles of ETH/USDT, and commands that trade them.
struct DeclaredRuns {
  Words command(const std::string& name, const Words& more = {}) const {
    return Words{name, "--strategy", declared_strategy, "--backend", "scalar", "--data", data} +
           more;
  }
  /// Writes a configuration of that strategy, with further keys under [market] and at the end.
  std::string config(const std::string& market, const std::string& rest = "") const {
    return folder.write("bot.toml", "[market]\n" + market + "\n[strategy]\nname = \"" +
                                        declared_strategy + "\"\n" + rest);
  }

  Scratch folder;
  std::string data = folder.write_candles("ETH_USDT-1h.csv", rough_series(2, "", 1200).candles);
};

/// Returns the command's error message. Throws unless the exit status is 2.
inline std::string refusal_of(const Words& arguments) {
  const Outcome outcome = run_program(arguments);
  if (outcome.status == 2) return outcome.err;
  throw std::runtime_error("the exit status is " + std::to_string(outcome.status) + ":\n" +
                           outcome.err);
}

}  // namespace lockstep::test
