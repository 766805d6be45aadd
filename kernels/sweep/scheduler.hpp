#pragma once

#include <future>

#include "kernels/run.hpp"

namespace lockstep {

/// Runs a large job for `auto`, so that it is never slower than on the CPU alone. The CPU begins at
/// once. If its measured rate shows that there is time, the GPUs are started in the background, and
/// then work from the other end of the sets. Whichever side is free goes on into what the other has
/// begun, and the job ends when every set is done by either.
///
/// The job may come in several parts, such as a search's batches. One thread at a time may use it.
class Scheduler {
 public:
  /// `work` is the candles times the sets of all parts.
  Scheduler(const StrategyModule& strategy, const Compute& compute, std::size_t work);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  /// Stops nvcc if it is still compiling for a job that the CPU has finished.
  ~Scheduler() { abandon_start_.request_stop(); }

  /// `backend` is the CPU's, and is made to say what the GPUs did. After an error of theirs the CPU
  /// finishes alone, except that BitsDiffer is thrown unless Compute::must_finish is set.
  std::vector<Summary> run(Backend& backend, const Job& job, const ParamSets& sets,
                           const Supervision& supervision);

 private:
  class Part;

  /// Candles times sets, and the seconds that they took.
  struct Rate {
    double work = 0;
    double seconds = 0;

    double per_second() const { return seconds > 0 ? work / seconds : 0; }
  };

  Backend start_gpus() const;
  double seconds_to_start() const;
  /// Starts the GPUs when that is worth it. Returns null until they are ready, and if they fail.
  const Backend* gpus_if_ready(const Rate& cpu_in_this_part);
  void feed_gpus(Part& part);
  std::vector<Summary> run_part(const Backend& backend, const Job& job, const ParamSets& sets,
                                const Supervision& supervision);
  void report(Backend& backend);

  const StrategyModule* strategy_;
  Compute compute_;
  double work_left_;
  Rate cpu_;
  Rate gpu_;
  std::stop_source abandon_start_;
  std::future<Backend> starting_;
  std::optional<Backend> gpus_;
  std::string gpu_failure_;
  std::optional<Backend> cpu_backend_;  ///< As it was before report() first changed it.
};

/// choose_backend() for a job that is about to run. Where `auto` would take a GPU, it gives the CPU
/// and a Scheduler.
Backend schedule_backend(const StrategyModule& strategy, const Compute& compute, std::size_t sets,
                         std::size_t candles);

}  // namespace lockstep
