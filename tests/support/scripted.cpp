#include "support/scripted.hpp"

#include "kernels/loop/make_kernel.hpp"

namespace lockstep::test {
namespace {

struct Scripted {
  static const Script*& script() {
    static const Script* playing = nullptr;
    return playing;
  }
  static void on_candle(const Context& candle, const Position<double>& position,
                        LongShortOrders<double>& orders) {
    (*script())({candle, position, orders});
  }
};

}  // namespace

Run play_script(const Market& market, const AccountSettings& terms, const Script& script,
                std::size_t first) {
  static constexpr Kernel kernel = make_kernel<Scripted, double>();
  Scripted::script() = &script;
  Run run = run_set({.kernel = &kernel}, market.job(terms, first, market.rows()), {});
  Scripted::script() = nullptr;
  return run;
}

Series hourly(const std::vector<Prices>& prices, const std::string& pair) {
  Series series{pair};
  for (const auto& [open, high, low, close] : prices) {
    series.candles.push_back({hour(std::ssize(series.candles)), open, high, low, close, 100});
  }
  return series;
}

}  // namespace lockstep::test
