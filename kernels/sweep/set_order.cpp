#include "kernels/sweep/set_order.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/cuda/device/launch.hpp"

namespace lockstep {
namespace {

/// Whether most sets differ from the one before in a single parameter, as those of a grid do.
bool runs_like_a_grid(const ParamSets& sets, std::span<const std::size_t> order) {
  std::size_t steps = 0;
  for (std::size_t place = 1; place < order.size(); ++place) {
    const std::span<const double> before = sets[order[place - 1]];
    const std::span<const double> own = sets[order[place]];
    const int differences = std::transform_reduce(own.begin(), own.end(), before.begin(), 0,
                                                  std::plus<>(), std::not_equal_to<>());
    steps += differences <= 1 ? 1 : 0;
  }
  return 3 * steps >= 2 * order.size();
}

std::vector<double> widths_of(const ParamSets& sets, std::span<const std::size_t> part) {
  std::vector<double> widths;
  for (std::size_t param = 0; param < sets.params; ++param) {
    const auto value = [&](std::size_t set) { return sets[set][param]; };
    const auto [least, most] = std::ranges::minmax(part, {}, value);
    widths.push_back(value(most) - value(least));
  }
  return widths;
}

/// Halves the sets along the parameter in which they spread most, as a k-d tree does.
void split(const ParamSets& sets, std::span<std::size_t> part, std::span<const double> whole,
           std::size_t lanes) {
  if (part.size() <= lanes) return;
  std::vector<double> shares = widths_of(sets, part);
  for (std::size_t param = 0; param < shares.size(); ++param)
    shares[param] = whole[param] > 0 ? shares[param] / whole[param] : 0;
  const std::size_t widest = std::ranges::max_element(shares) - shares.begin();
  const std::size_t half = (part.size() + lanes - 1) / lanes / 2 * lanes;
  std::ranges::nth_element(part, part.begin() + static_cast<std::ptrdiff_t>(half), {},
                           [&](std::size_t set) { return sets[set][widest]; });
  split(sets, part.first(half), whole, lanes);
  split(sets, part.subspan(half), whole, lanes);
}

}  // namespace

std::vector<std::size_t> neighbours_together(const ParamSets& sets, std::size_t lanes) {
  std::vector<std::size_t> order(sets.size());
  std::iota(order.begin(), order.end(), 0);
  if (lanes == 1 || order.size() <= lanes || runs_like_a_grid(sets, order)) return order;
  std::ranges::sort(order, [&](std::size_t one, std::size_t other) {
    return std::ranges::lexicographical_compare(sets[one], sets[other]);
  });
  if (!runs_like_a_grid(sets, order)) split(sets, order, widths_of(sets, order), lanes);
  return order;
}

std::vector<std::size_t> order_of_sets(const Backend& backend, const Job& job,
                                       const ParamSets& sets) {
  if (job.paths.model != PathModel::real) return neighbours_together(sets, 1);
  return neighbours_together(sets, backend.gpu ? warp_threads : backend.kernel->lanes);
}

void put_in_place(std::span<const Summary> ordered, std::span<const std::size_t> indexes,
                  std::span<Summary> all) {
  for (std::size_t place = 0; place < ordered.size(); ++place) all[indexes[place]] = ordered[place];
}

}  // namespace lockstep
