// Buys whenever it can. With a period over 10 and an open position, it fails in the way that the
// candle's volume names. With a period of 99 its constructor fails.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include <unistd.h>

#include "strategy/strategy.hpp"

using namespace lockstep;

namespace {

int descend(int depth) {
  std::array<volatile int, 256> frame{depth};
  return frame[0] < 0 ? 0 : descend(depth + 1) + frame[1];
}

void fail(int how) {
  static_cast<void>(std::fputs("failing now\n", stderr));
  // A sanitizer would turn these signals into an exit status.
  for (const int signal : {SIGSEGV, SIGFPE}) static_cast<void>(std::signal(signal, SIG_DFL));
  volatile bool goes_on = true;
  volatile char* volatile place = nullptr;
  if (how == 2) *place = 1;  // NOLINT(clang-analyzer-core.NullDereference)
  if (how == 3) std::abort();
  if (how == 4) goes_on = descend(0) > 0;
  if (how == 5) static_cast<void>(std::raise(SIGFPE));
  if (how == 6) std::exit(0);  // NOLINT(concurrency-mt-unsafe)
  if (how == 7) throw std::out_of_range("no such level");
  while (goes_on) {
    if (how == 9) pause();
    constexpr int page = 4096;
    if (how == 10) *(place = new char[page]) = 1;
  }
}

}  // namespace

template <class Real>
struct Fragile {
  static constexpr const char* name = "fragile";
  static constexpr std::array params{int_param("period", 10, 2, 100)};
  Real period;

  explicit Fragile(Real given) : period(given) {
    if (any_lane(period == 99.0)) fail(3);
  }
  Real warmup() const { return 1; }

  void on_candle(const Candle& candle, const Position<Real>& position, Orders<Real>& orders) const {
    // A volume of 0.5 asks for an entry that rests for good.
    if (candle.volume < 1) orders.limit(candle.close / 2, 100'000);
    if (candle.volume > 1 && any_lane(period > 10.0 && position.is_open()))
      fail(static_cast<int>(candle.volume));
    orders.enter_long(!position.is_open());
    orders.stop_loss(0.05);
  }
};

LOCKSTEP_STRATEGY(Fragile);
