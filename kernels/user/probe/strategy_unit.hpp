// The probe: a program that runs a user's strategy on synthetic markets when it is first built.
// backtest/compiler/diagnostics/mistakes.cpp reads what it prints.
#pragma once

#include <array>
#include <type_traits>

#include "kernels/loop/block.hpp"
#include "kernels/user/contract.hpp"
#include "kernels/user/probe/feeds.hpp"
#include "kernels/user/probe/process.hpp"
#include "kernels/user/probe/synthetic.hpp"

namespace lockstep_probe {

template <class Value>
class HeapArray {
 public:
  explicit HeapArray(std::size_t count) : values_(new Value[count]) {}
  ~HeapArray() { delete[] values_; }
  HeapArray(const HeapArray&) = delete;
  HeapArray& operator=(const HeapArray&) = delete;

  Value* data() const { return values_; }

 private:
  Value* values_;
};

// These two look for what a sweep would not repeat.

struct CheckedOwnValues {
  const lockstep::Context& candle;

  void operator()(auto& series) const {
    if (series.is_given()) monitor.find("listed_twice", {});
    lockstep::OwnValues{candle}(series);
  }
};

struct CheckedTakeBack {
  void operator()(auto& series) const {
    if (!series.is_given()) monitor.find("assigned_series", {});
    series.take_back();
  }
};

/// The strategy with one set of parameters, on one market.
template <class S>
class Trial {
 public:
  using Values = std::array<double, lockstep::params_count<S>>;

  Trial(const Values& values, lockstep::Millis timeframe)
      : block_{.params = values.data(), .sets = 1},
        timeframe_(timeframe),
        slots_(lockstep::window_slots<S, double>(block_, timeframe)),
        arena_(slots_) {
    for (std::size_t slot = 0; slot < slots_; ++slot) arena_.data()[slot] = lockstep::undefined;
    lockstep::Setup<double> setup(timeframe, arena_.data());
    lockstep::construct<S>(state_.data(), block_, setup);
    for (double& value : columns_) value = lockstep::undefined;
  }

  double warmup() { return strategy().warmup(); }

  /// Feeds candles with no gaps. So a Resample closes at most one candle at a time, and a strategy
  /// that fills gaps has no reason to feed an indicator twice.
  void run(int candles, Random& random) {
    constexpr double day_in_2010 = 14'610;
    constexpr double day_in_2035 = 23'741;
    const auto day = static_cast<lockstep::Millis>(random.between(day_in_2010, day_in_2035));
    for (int row = 1; row <= candles && !monitor.has_found && !is_out_of_time(); ++row) {
      monitor.candle = row;
      step(day * lockstep::millis_per_day + row * timeframe_, random);
    }
  }

 private:
  struct State {
    alignas(S) std::array<unsigned char, sizeof(S)> bytes;
  };

  S& strategy() { return *__builtin_launder(reinterpret_cast<S*>(state_.data())); }

  /// A sweep looks at the list of shared series only once.
  void check_list() {
    Hash places = 0;
    lockstep::for_each_series(strategy(), [&](const auto& series) {
      places = mixed(places, 1 + reinterpret_cast<const unsigned char*>(&series) -
                                 state_.data()->bytes.data());
    });
    static const Hash at_first = places;
    if (places != at_first) monitor.find("changing_list", {});
  }

  void step(lockstep::Millis time, Random& random) {
    pair_.advance(time, random);
    std::array<lockstep::Candle, lockstep::other_pairs_count<S>> others;
    for (std::size_t index = 0; index < others.size(); ++index) {
      other_pairs_[index].advance(time, random);
      others[index] = other_pairs_[index].candle();
    }
    for (double& value : columns_) value = next_in_column(value, random);

    const lockstep::Context candle(pair_.candle(), timeframe_, others.data(), columns_.data());
    const lockstep::Position<double>& position = position_.at(candle, timeframe_, random);
    lockstep::LongShortOrders<double> orders(position, {}, nullptr);
    check_list();
    monitor.traded = pair_.candle();
    monitor.outer_frame = __builtin_frame_address(0);
    lockstep::call_strategy<CheckedOwnValues, CheckedTakeBack>(strategy(), candle, position,
                                                               orders);
  }

  lockstep::Block block_;
  lockstep::Millis timeframe_;
  std::size_t slots_;
  HeapArray<double> arena_;
  HeapArray<State> state_{1};
  SyntheticPair pair_;
  std::array<SyntheticPair, lockstep::other_pairs_count<S>> other_pairs_;
  std::array<double, lockstep::columns_count<S>> columns_;
  SyntheticPosition position_{lockstep::goes_short<S, double>};
};

/// Runs one trial, and returns the number of candles that were planned for it.
template <class S>
int run_trial(int number, Random& random) {
  constexpr std::array minutes{60, 1440, 5, 240, 1, 15};
  constexpr double longest_warmup = 5000;
  // One long trial reaches what a strategy does only every few thousand candles.
  int candles = number == 0 ? 5000 : 400;
  const bool has_defaults = number < 2 || random.chance(0.5);
  typename Trial<S>::Values values;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const lockstep::Param& param = lockstep::params_of<S>[index];
    values[index] = has_defaults ? param.initial : some_value(param, random);
  }

  monitor.candle = 0;
  try {
    Trial<S> trial(values, minutes[number % minutes.size()] * lockstep::millis_per_minute);
    const double warmup = lockstep::greater(trial.warmup(), 0);
    candles += static_cast<int>(lockstep::lesser(warmup, longest_warmup));
    trial.run(candles, random);
  } catch (...) {
    // The strategy may refuse a timeframe or a value that its user never gives it.
  }
  if (monitor.has_found && !has_defaults) {
    for (const double value : values) print("value", value);
  }
  return candles;
}

template <class S>
void run_trials() {
  constexpr int most_candles = 100'000;
  for (const lockstep::Param& param : lockstep::params_of<S>) print("param", param.name);
  Random random;
  for (int number = 0, candles = 0; candles < most_candles && !is_out_of_time(); ++number) {
    candles += run_trial<S>(number, random);
    if (!monitor.has_found) continue;
    print("mistake", monitor.mistake);
    for (const CallSite& site : {monitor.first, monitor.second}) {
      print("file", site.file);
      print("line", site.line);
    }
    return;
  }
}

using Strategy = lockstep_unit::KindAt<lockstep_unit::OwnLevel>::With<double>;
static_assert(lockstep_unit::keeps_contract<Strategy, double>());

// backtest/compiler/diagnostics/arguments.cpp finds the strategy in the debugging information
// through these two variables. Which one has its type tells whether it has a constructor.
std::conditional_t<std::is_aggregate_v<Strategy>, Strategy, void>* lockstep_aggregate = nullptr;
std::conditional_t<std::is_aggregate_v<Strategy>, void, Strategy>* lockstep_constructed = nullptr;

void run() { run_trials<Strategy>(); }

}  // namespace lockstep_probe
