// NSGA-II, of Deb, Pratap, Agarwal and Meyarivan (2002).
#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
#include <tuple>

#include "backtest/search/samplers/sampler.hpp"
#include "strategy/math.hpp"

namespace lockstep {
namespace {

/// Returns the number of each point's Pareto front. No point dominates those of front 0.
std::vector<std::size_t> fronts_of(std::span<const Scored> all) {
  // Sorted by descending scores, a point comes after every point that dominates it.
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(),
                    [&](std::size_t one) { return std::tie(all[one].scores); });
  std::vector<std::size_t> fronts(all.size());
  for (std::size_t place = 0; place < order.size(); ++place) {
    std::size_t& front = fronts[order[place]];
    for (std::size_t earlier = 0; earlier < place; ++earlier) {
      if (fronts[order[earlier]] >= front &&
          dominates(all[order[earlier]].scores, all[order[place]].scores)) {
        front = fronts[order[earlier]] + 1;
      }
    }
  }
  return fronts;
}

/// Returns each point's crowding distance: how far it lies from its neighbours in its front.
std::vector<double> room_around(std::span<const Scored> all, std::span<const std::size_t> fronts) {
  std::vector<double> room(all.size());
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t objective = 0; objective < all.front().scores.size(); ++objective) {
    const auto score = [&](std::size_t place) { return all[order[place]].scores[objective]; };
    std::ranges::sort(order, {}, [&](std::size_t one) {
      return std::tuple(fronts[one], all[one].scores[objective], one);
    });
    for (std::size_t first = 0, last = 0; first < order.size(); first = ++last) {
      while (last + 1 < order.size() && fronts[order[last + 1]] == fronts[order[first]]) ++last;
      room[order[first]] = room[order[last]] = std::numeric_limits<double>::infinity();
      const double span = score(last) - score(first);
      for (std::size_t place = first + 1; place < last && span > 0; ++place) {
        room[order[place]] += (score(place + 1) - score(place - 1)) / span;
      }
    }
  }
  return room;
}

/// Keeps its population sorted, the fittest first.
class Nsga2 final : public Breeder {
 public:
  using Breeder::Breeder;

  void tell(std::span<const Scored> batch) override {
    std::vector<Scored> all = std::move(population());
    all.insert(all.end(), batch.begin(), batch.end());
    std::vector<std::size_t> fronts = fronts_of(all);
    // Whole-numbered parameters give duplicates, which would take over unless they ranked last.
    std::set<std::vector<double>> seen;
    for (std::size_t one = 0; one < all.size(); ++one) {
      if (!seen.insert(all[one].scores).second) fronts[one] += all.size();
    }
    const std::vector<double> room = room_around(all, fronts);
    std::vector<std::size_t> order(all.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {},
                      [&](std::size_t one) { return std::tuple(fronts[one], -room[one], one); });
    population().clear();
    for (std::size_t place = 0; place < batch.size(); ++place) {
      population().push_back(std::move(all[order[place]]));
    }
  }

 private:
  const Point& tournament() {
    const std::size_t one = draws().below(population().size());
    return population()[std::min(one, draws().below(population().size()))].point;
  }

  /// Avoids std::pow, whose last bits differ between C libraries.
  static double root(double value, double index) {
    return exponential(natural_log(value) / (index + 1));
  }

  /// Simulated binary crossover, and then polynomial mutation.
  Point breed(std::size_t /*place*/, const Box& box) override {
    constexpr double crossing_index = 5;
    constexpr double mutation_index = 10;
    Point child = tournament();
    const Point& mate = tournament();
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      double& value = child[axis];
      if (draws().below(2) == 0) {
        const double chance = draws().fraction();
        const double spread = root(chance <= 0.5 ? 2 * chance : 0.5 / (1 - chance), crossing_index);
        value = (value + mate[axis] + spread * (mate[axis] - value)) / 2;
      }
      if (draws().below(box.size()) == 0) {
        const double step = box[axis].width() * (1 - root(draws().fraction(), mutation_index));
        value += draws().below(2) == 0 ? step : -step;
      }
      value = std::clamp(value, box[axis].low, box[axis].high);
    }
    return child;
  }
};

}  // namespace

std::unique_ptr<Sampler> make_nsga2(const Draws& draws) { return std::make_unique<Nsga2>(draws); }

}  // namespace lockstep
