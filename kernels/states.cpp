#include "kernels/states.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "kernels/execution/fill_rules.hpp"

namespace lockstep {
namespace {

std::uintptr_t word_at(const void* bytes, std::size_t offset) {
  std::uintptr_t word = 0;
  std::memcpy(&word, static_cast<const std::byte*>(bytes) + offset, sizeof word);
  return word;
}

std::size_t doubles_for(std::size_t bytes) { return (bytes + sizeof(double) - 1) / sizeof(double); }

}  // namespace

StrategyStates::StrategyStates(const StrategyModule& strategy, std::span<const double> params,
                               Millis timeframe, std::size_t pairs,
                               std::span<const std::byte> saved, bool is_live)
    : strategy_(&strategy), pairs_(pairs) {
  const std::size_t state_size = strategy.scalar.state_size;
  const std::size_t slots =
      strategy.scalar.window_slots({.params = params.data(), .sets = 1}, timeframe);
  const std::size_t before_arena = doubles_for(pairs * state_size);
  size_ = (before_arena + pairs * slots) * sizeof(double);
  windows_size_ = slots * sizeof(double);
  memory_.assign(before_arena + pairs * slots, undefined);
  bytes_ = reinterpret_cast<std::byte*>(memory_.data());
  find_window_addresses(params, timeframe);

  if (saved.empty()) {
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      strategy.stepper.start(bytes_ + pair * state_size,
                             memory_.data() + before_arena + pair * slots, params.data(), timeframe,
                             is_live);
    }
    return;
  }
  if (saved.size() != size_) {
    throw std::invalid_argument("the saved state does not fit the strategy and its pairs");
  }
  std::ranges::copy(saved, bytes_);
  shift_windows(bytes_, pairs_, reinterpret_cast<std::uintptr_t>(bytes_));
}

/// Finds the pointers to windows within a strategy's bytes. They are the words that are null when
/// it is built with no arena, and point into the arena when it is built with one.
void StrategyStates::find_window_addresses(std::span<const double> params, Millis timeframe) {
  const std::size_t state_size = strategy_->scalar.state_size;
  AlignedDoubles without;
  AlignedDoubles with;
  without.assign(doubles_for(state_size), 0);
  with.assign(doubles_for(state_size), 0);
  strategy_->stepper.start(without.data(), nullptr, params.data(), timeframe, false);
  strategy_->stepper.start(with.data(), memory_.data(), params.data(), timeframe, false);

  constexpr std::size_t word = sizeof(std::uintptr_t);
  for (std::size_t offset = 0; offset + word <= state_size; offset += word) {
    const std::uintptr_t place =
        word_at(with.data(), offset) - reinterpret_cast<std::uintptr_t>(bytes_);
    if (word_at(without.data(), offset) == 0 && place <= size_) window_addresses_.push_back(offset);
  }
}

void StrategyStates::shift_windows(std::byte* states, std::size_t count, std::uintptr_t by) const {
  for (std::size_t pair = 0; pair < count; ++pair) {
    std::byte* const state = states + pair * strategy_->scalar.state_size;
    for (const std::size_t offset : window_addresses_) {
      const std::uintptr_t shifted = word_at(state, offset) + by;
      std::memcpy(state + offset, &shifted, sizeof shifted);
    }
  }
}

std::vector<std::byte> StrategyStates::save() const {
  std::vector<std::byte> saved(bytes_, bytes_ + size_);
  shift_windows(saved.data(), pairs_, -reinterpret_cast<std::uintptr_t>(bytes_));
  return saved;
}

std::byte* StrategyStates::windows_of(std::size_t pair) const {
  return bytes_ + size_ - (pairs_ - pair) * windows_size_;
}

void StrategyStates::copy_pair(std::size_t pair, const StrategyStates& other,
                               std::size_t other_pair) {
  const std::size_t state_size = strategy_->scalar.state_size;
  std::byte* const state = bytes_ + pair * state_size;
  std::copy_n(other.bytes_ + other_pair * state_size, state_size, state);
  std::copy_n(other.windows_of(other_pair), windows_size_, windows_of(pair));
  shift_windows(state, 1,
                reinterpret_cast<std::uintptr_t>(windows_of(pair)) -
                    reinterpret_cast<std::uintptr_t>(other.windows_of(other_pair)));
}

Decision StrategyStates::decide(std::size_t pair, const Context& candle,
                                const PositionState<double>& held, const AccountSettings& terms) {
  return strategy_->stepper.decide(bytes_ + pair * strategy_->scalar.state_size, candle,
                                   {held, static_cast<double>(candle.close_time())},
                                   exit_costs(terms));
}

void StrategyStates::run(const Job& job, const Ledger& ledger, const Recording& recording,
                         bool liquidate) {
  strategy_->stepper.run(job, bytes_, ledger, recording, liquidate);
}

}  // namespace lockstep
