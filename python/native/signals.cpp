#include "signals.hpp"

#include <stdexcept>

#include "kernels/loop/make_module.hpp"
#include "strategy/strategy.hpp"

namespace lockstep {
namespace {

struct Signals {
  static constexpr const char* name = "signals";
  static constexpr auto columns = column_names("entries", "exits", "short_entries", "short_exits");
  static constexpr std::array params{float_param("stop", 0, 0, 0.5),
                                     float_param("target", 0, 0, 5)};

  double stop;
  double target;

  Signals(double stop_fraction, double target_fraction)
      : stop(stop_fraction), target(target_fraction) {}

  static double warmup() { return 0; }

  void on_candle(const Context& candle, const Position<double>& position,
                 LongShortOrders<double>& orders) const {
    const bool leaves_long = candle.column(columns["exits"]) > 0;
    const bool leaves_short = candle.column(columns["short_exits"]) > 0;
    orders.enter_long(candle.column(columns["entries"]) > 0);
    orders.enter_short(candle.column(columns["short_entries"]) > 0);
    orders.exit((position.is_long() && leaves_long) || (position.is_short() && leaves_short));
    orders.protect(stop, target);
  }
};

}  // namespace

const StrategyModule& signals_strategy() {
  static const StrategyModule module = [] {
    StrategyModule made = make_module<Signals>("signals");
    made.has_lanes = false;
    made.open_cuda = [](const StrategyModule&, const Supervision&) -> CudaCode {
      throw std::runtime_error("signals run on the CPU alone");
    };
    return made;
  }();
  return module;
}

}  // namespace lockstep
