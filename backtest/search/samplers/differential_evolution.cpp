// Differential evolution, current-to-pbest/1/bin, with the rates drawn afresh for each child.
#include <algorithm>
#include <numeric>

#include "backtest/search/samplers/sampler.hpp"

namespace lockstep {
namespace {

class DifferentialEvolution final : public Breeder {
 public:
  using Breeder::Breeder;

  void tell(std::span<const Scored> batch) override {
    std::vector<Scored>& parents = population();
    if (parents.empty()) parents.assign(batch.begin(), batch.end());
    for (std::size_t place = 0; place < batch.size(); ++place) {
      // A tie goes to the child, so that the population can cross a plateau.
      if (batch[place].scores >= parents[place].scores) parents[place] = batch[place];
    }
    rank();
  }

  void load(const Json& state) override {
    Breeder::load(state);
    rank();
  }

 private:
  void rank() {
    ranking_.resize(population().size());
    std::iota(ranking_.begin(), ranking_.end(), 0);
    std::ranges::sort(ranking_, {}, [&](std::size_t place) {
      return std::pair(-population()[place].scores.front(), place);
    });
  }

  Point breed(std::size_t place, const Box& box) override {
    const std::vector<Scored>& parents = population();
    const std::size_t size = parents.size();
    const Point& own = parents[place].point;
    const Point& leader =
        parents[ranking_[draws().below(std::max<std::size_t>(2, size / 8))]].point;
    const std::size_t one = draws().below(size);
    const std::size_t other = (one + 1 + draws().below(size - 1)) % size;
    const double weight = Interval{0.4, 1}.at(draws().fraction());
    const double crossing = Interval{0.5, 1}.at(draws().fraction());
    const std::size_t sure_axis = draws().below(box.size());

    Point child = own;
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      const auto [low, high] = box[axis];
      const double kept = child[axis] = std::clamp(own[axis], low, high);
      if (axis != sure_axis && draws().fraction() >= crossing) continue;
      const double moved = kept + weight * (leader[axis] - kept + parents[one].point[axis] -
                                            parents[other].point[axis]);
      // A child that passes a bound goes only half way to it, so that children do not pile up
      // there.
      const double bounded = std::clamp(moved, low, high);
      child[axis] = bounded == moved ? moved : (kept + bounded) / 2;
    }
    return child;
  }

  std::vector<std::size_t> ranking_;
};

}  // namespace

std::unique_ptr<Sampler> make_differential_evolution(const Draws& draws) {
  return std::make_unique<DifferentialEvolution>(draws);
}

}  // namespace lockstep
