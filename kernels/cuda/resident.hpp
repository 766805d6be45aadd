// A job's arrays, which stay on the device from one job to the next.
#pragma once

#include <vector>

#include "kernels/cuda/staging.hpp"
#include "kernels/module.hpp"

namespace lockstep {

/// Bytes on the device, and a copy on the host of what they are. Only what differs from that copy
/// is sent, so a revised candle can never be stale, whoever changed it.
class ResidentBytes {
 public:
  /// Makes `wanted` stand at `offset`, or at the start if there is no room there. Returns its
  /// address on the device, and null for none.
  const std::byte* update(const Device& device, Staging& staging, std::span<const std::byte> wanted,
                          std::size_t offset = 0);

  std::span<const std::byte> known() const { return mirror_; }
  void forget() { mirror_.clear(); }

 private:
  Handle memory_;
  std::size_t capacity_ = 0;
  std::vector<std::byte> mirror_;
};

class ResidentJob {
 public:
  /// The same job, with the device's addresses. Call it while nothing is pending.
  Job update(const Device& device, Staging& staging, const StrategyModule& strategy, Job job);

  /// After a failure, when some copies may not have been made.
  void forget();

 private:
  std::size_t place_of(const Job& job) const;

  ResidentBytes candles_;
  std::array<ResidentBytes, 9> others_;
};

}  // namespace lockstep
