#pragma once

#include <vector>

#include "kernels/run.hpp"

namespace lockstep {

/// An order of the sets' indexes in which each run of `lanes` sets is alike. Such sets tend to fill
/// on the same candles and to share their series, so lanes and warps run them faster.
std::vector<std::size_t> neighbours_together(const ParamSets& sets, std::size_t lanes);

/// The order in which the back end runs the job's sets. Those on random paths keep theirs, since a
/// set's place is the number of its path.
std::vector<std::size_t> order_of_sets(const Backend& backend, const Job& job,
                                       const ParamSets& sets);

/// Writes each of `ordered` to `all`, at the index of its set.
void put_in_place(std::span<const Summary> ordered, std::span<const std::size_t> indexes,
                  std::span<Summary> all);

}  // namespace lockstep
