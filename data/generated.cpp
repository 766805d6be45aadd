#include "data/generated.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "base/time/time.hpp"

namespace lockstep {
namespace {

/// Random numbers that are the same on every machine. The standard fixes mt19937_64's output, but
/// not that of its distributions.
class Noise {
 public:
  explicit Noise(std::uint64_t seed) : bits_(seed) {}

  double uniform() { return static_cast<double>(bits_() >> 11U) * 0x1p-53; }

  /// A roughly normal number, with mean 0 and deviation 1.
  double bell() {
    double sum = 0;
    for (int draw = 0; draw < 3; ++draw) sum += uniform();
    return 2 * sum - 3;
  }

 private:
  std::mt19937_64 bits_;
};

double to_cents(double value) { return std::round(value * 100) / 100; }

}  // namespace

Dataset generate_market(std::uint64_t seed, std::size_t candles, Millis timeframe) {
  const Millis start = candle_open(1'704'067'200'000, timeframe);
  // A random walk's moves grow with the root of the time that they take.
  const double length = static_cast<double>(timeframe) / static_cast<double>(generated_timeframe);
  const double reach = std::sqrt(length);
  constexpr double usual_price = 40'000;
  constexpr int moves_a_candle = 10;

  Noise noise(seed);
  Series series{.pair = "DEMO/USDT"};
  double price = usual_price;
  double trend = 0;
  double excitement = 0;
  for (std::size_t index = 0; index < candles; ++index) {
    trend = 0.98 * trend + 6e-6 * noise.bell();
    excitement = 0.99 * excitement + 0.1 * noise.bell();
    const double volatility = 5e-4 * (1 + 0.5 * excitement * excitement);
    // A faint pull toward the usual price keeps a long market within reason.
    const double drift =
        reach * trend + length * 1e-6 * (usual_price / price - price / usual_price);

    Candle candle{start + static_cast<Millis>(index) * timeframe, price, price, price};
    for (int move = 0; move < moves_a_candle; ++move) {
      price = to_cents(price * (1 + drift + reach * volatility * noise.bell()));
      candle.high = std::max(candle.high, price);
      candle.low = std::min(candle.low, price);
    }
    candle.close = price;
    candle.volume = to_cents(length * volatility * 2e5 * (0.5 + noise.uniform()));
    series.candles.push_back(candle);
  }
  return {.series = {std::move(series)}, .timeframe = timeframe};
}

}  // namespace lockstep
