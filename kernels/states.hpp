#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/model/ledger_store.hpp"

namespace lockstep {

/// The running instances of a strategy, one for each pair, with their windows. All have the same
/// parameters.
class StrategyStates {
 public:
  /// Starts fresh instances, or restores `saved`, which save() must have returned for the same
  /// arguments. Throws std::invalid_argument if `saved` has the wrong size. See
  /// Setup::is_live() for `is_live`.
  StrategyStates(const StrategyModule& strategy, std::span<const double> params, Millis timeframe,
                 std::size_t pairs, std::span<const std::byte> saved = {}, bool is_live = true);
  StrategyStates(const StrategyStates&) = delete;
  StrategyStates& operator=(const StrategyStates&) = delete;
  ~StrategyStates() = default;

  /// The instances' bytes, with pointers turned into offsets so that another process can restore
  /// them.
  std::vector<std::byte> save() const;

  /// Copies the state of `other_pair` in `other` to `pair`. Both objects must have the same
  /// strategy and parameters.
  void copy_pair(std::size_t pair, const StrategyStates& other, std::size_t other_pair);

  Decision decide(std::size_t pair, const Context& candle, const PositionState<double>& held,
                  const AccountSettings& terms);
  void run(const Job& job, const Ledger& ledger, const Recording& recording, bool liquidate);

 private:
  void find_window_addresses(std::span<const double> params, Millis timeframe);
  void shift_windows(std::byte* states, std::size_t count, std::uintptr_t by) const;
  std::byte* windows_of(std::size_t pair) const;

  const StrategyModule* strategy_;
  std::size_t pairs_;
  std::size_t size_ = 0;
  std::size_t windows_size_ = 0;  ///< The size of one pair's windows, in bytes.
  AlignedDoubles memory_;         ///< The states, and after them the arena.
  std::byte* bytes_ = nullptr;
  /// The offsets of the pointers to windows within a state.
  std::vector<std::size_t> window_addresses_;
};

}  // namespace lockstep
