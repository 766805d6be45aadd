// Shares work out among threads, and tells the caller how far they are.
#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "kernels/run.hpp"

namespace lockstep {

/// Counts the work of all threads for a Supervision, which must outlive it.
class Tally {
 public:
  Tally(const Job& job, const Supervision& supervision)
      : supervision_(&supervision), rows_(std::max<std::size_t>(job.rows - job.first_row, 1)) {}

  /// Notes that `sets` have been through `rows`. Throws Cancelled if the run is to stop.
  void add(std::size_t sets, std::size_t rows);

 private:
  const Supervision* supervision_;
  std::size_t rows_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<std::size_t> done_ = 0;  ///< Sets times rows.
  std::size_t reported_ = 0;
};

/// Calls `task(index, thread)` for each index below `count`. Thread 0 is the caller's own.
void share_out(std::size_t count, int threads, const std::function<void(std::size_t, int)>& task);

}  // namespace lockstep
