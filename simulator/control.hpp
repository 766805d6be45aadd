// The routes under /sim/, which change the simulator while it runs. A real venue has none of them.
#pragma once

#include <functional>

#include "simulator/options.hpp"
#include "simulator/replay/replay.hpp"

namespace lockstep {

struct SimulatorControls {
  Replay& replay;
  sim::Account& account;
  Faults& faults;
  std::function<void(int pair)> requote;  ///< Gives the account the replay's present quote.
  std::function<void()> freeze;
  std::function<void()> resume;
};

HttpResponse answer_control(const SimulatorControls& controls, const HttpRequest& request);

}  // namespace lockstep
