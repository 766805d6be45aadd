#pragma once

#include <vector>

#include "kernels/run.hpp"

namespace lockstep {

/// An order of the sets' indexes in which each run of `lanes` sets is alike. Such sets tend to fill
/// on the same candles and to share their series, so lanes and warps run them faster.
std::vector<std::size_t> neighbours_together(const ParamSets& sets, std::size_t lanes);

}  // namespace lockstep
