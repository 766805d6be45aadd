#include "support/markets.hpp"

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

StrategyChoice ema_cross(double fast, double slow, double stop, double target) {
  StrategyChoice choice = StrategyChoice::named("ema_cross");
  choice.params = {fast, slow, stop, target};
  return choice;
}

Scenario random_scenario(unsigned seed, int hours) {
  std::mt19937 random(seed);
  const auto one_of = [&](std::vector<double> choices) {
    return choices[random() % choices.size()];
  };

  // The smallest stop is inside the slippage, so it triggers on the candle of its own entry.
  Scenario scenario{.strategy = ema_cross(2, 7)};
  scenario.strategy.params = {one_of({2, 3, 5}), one_of({7, 12}), one_of({0, 0.0002, 0.01, 0.03}),
                              one_of({0, 0.01, 0.04})};
  scenario.terms = {.stake = one_of({0, 0, 4000}),
                    .max_open = static_cast<int>(one_of({0, 1, 2})),
                    .maker_fee = one_of({0, 0.0004}),
                    .slippage = one_of({0, 0.002})};
  const double holes = one_of({0, 0.1});
  const bool stepped = one_of({0, 1}) > 0;
  for (unsigned pair = 0; pair <= seed % 3; ++pair) {
    Series series =
        rough_series(10 * seed + pair, "P" + std::to_string(pair) + "/USDT", hours, holes);
    if (stepped) series.instrument = {Step::of(0.05), Step::of(0.01), 0.01, 2500};
    if (pair == 2) series.candles.erase(series.candles.begin(), series.candles.begin() + hours / 4);
    scenario.series.push_back(std::move(series));
  }
  return scenario;
}

}  // namespace lockstep::test
