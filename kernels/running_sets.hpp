#pragma once

#include <memory>

#include "kernels/run.hpp"

namespace lockstep {

/// Parameter sets that stay in memory and trade on as candles arrive. Their results have the bits
/// that run_sets() gives for all the candles at once, so long as no pair's data ends early (see
/// Job::ends_early()). Jobs of a few rows need Job::is_excerpt.
///
/// With a GPU's back end they stay on that GPU, and any call may throw a DeviceError, after which
/// they cannot go on.
class RunningSets {
 public:
  /// Every later job must have the same pairs, instruments, timeframe and terms as `job`.
  RunningSets(const Backend& backend, const Job& job, const ParamSets& sets);
  RunningSets(const RunningSets&) = delete;
  RunningSets& operator=(const RunningSets&) = delete;
  ~RunningSets();

  /// The most memory that these sets can take, in bytes. It allocates little.
  static std::size_t bytes_for(const Backend& backend, const Job& job, const ParamSets& sets);

  /// Takes the sets through the job's rows from `first_row` to the last but one. The last row only
  /// shows what their orders will meet, so it must be the `first_row` of the next job. Rows before
  /// `warmup_rows` only warm the strategy up. After Cancelled, the sets cannot go on.
  void advance(const Job& job, const Supervision& supervision = {});

  /// Each set's result if the data ended with the last row of `job`, which advance() was last
  /// given. The sets stay as they are.
  std::vector<Summary> summaries(const Job& job) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lockstep
