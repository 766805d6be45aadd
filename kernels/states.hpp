#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/model/ledger_store.hpp"

namespace lockstep {

/// One strategy for each pair, with their windows, all on one parameter set.
class StrategyStates {
 public:
  /// They have seen no candle, unless `saved` holds what save() gave for the same arguments. Throws
  /// std::invalid_argument for bytes of another size.
  StrategyStates(const StrategyModule& strategy, std::span<const double> params, Millis timeframe,
                 std::size_t pairs, std::span<const std::byte> saved = {});
  StrategyStates(const StrategyStates&) = delete;
  StrategyStates& operator=(const StrategyStates&) = delete;
  ~StrategyStates() = default;

  /// With no address in it, so that another process can continue from it.
  std::vector<std::byte> save() const;

  /// Has that pair go on as `other` has its `other_pair`. Both are of one strategy and parameters.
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
  std::size_t windows_size_ = 0;  ///< Of one pair, in bytes.
  AlignedDoubles memory_;         ///< The states, and after them the arena.
  std::byte* bytes_ = nullptr;
  std::vector<std::size_t> window_addresses_;  ///< Where in a state they lie.
};

}  // namespace lockstep
