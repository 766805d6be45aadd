#pragma once

#include <optional>

#include "cli/shared_flags.hpp"
#include "simulator/options.hpp"

namespace lockstep {

/// What `demo` and `exchange` play, and how.
struct ReplayFlags {
  DataFlags data;
  std::optional<double> speed;
  std::optional<std::size_t> history;
  SimulatorOptions simulator;

  void declare(Command& command);

  /// `simulator`, with the speed and the history settled for this data.
  SimulatorOptions options_for(const Market& market) const;
};

std::string describe_speed(double speed);

}  // namespace lockstep
