#include "support/rough.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace lockstep::test {

Series rough_series(unsigned seed, const std::string& pair, int hours, double holes) {
  std::mt19937 random(seed);
  const auto uniform = [&] { return static_cast<double>(random()) / std::mt19937::max(); };
  const auto moved = [&](double price, double by) {
    return std::round(price * (1 + by) * 100) / 100;
  };

  Series series{.pair = pair};
  double close = 200;
  for (int index = 0; index < hours; ++index) {
    const double open = uniform() < 0.2 ? moved(close, 0.06 * (uniform() - 0.5)) : close;
    close = moved(open, 0.03 * (uniform() - 0.5) + (200 - open) / 20'000);
    const double high = moved(std::max(open, close), 0.015 * uniform());
    const double low = moved(std::min(open, close), -0.015 * uniform());
    if (uniform() >= holes) series.candles.push_back({hour(index), open, high, low, close, 10});
  }
  return series;
}

ParamSets scattered_sets(const StrategyModule& strategy, unsigned seed, int count) {
  constexpr std::array factors{0.25, 0.5, 0.75, 1.0, 1.5};
  std::mt19937 random(seed);
  ParamSets sets{.params = strategy.params.size()};
  for (int set = 0; set < count; ++set) {
    for (const Param& param : strategy.params) {
      // A level that is off by default is on in half of the sets.
      const double usual = param.initial == 0 && random() % 2 == 0 ? 0.02 : param.initial;
      const double value = usual * factors.at(random() % factors.size());
      sets.values.push_back(
          std::clamp(param.whole ? std::floor(value) : value, param.min, param.max));
    }
  }
  return sets;
}

}  // namespace lockstep::test
