#include "backtest/search/samplers/sampler.hpp"

#include <algorithm>
#include <limits>

#include <boost/random/sobol.hpp>

#include "base/json.hpp"

namespace lockstep {
namespace {

class RandomSampler final : public Sampler {
 public:
  using Sampler::Sampler;

 private:
  std::optional<Point> propose(std::size_t /*place*/, const Box& box) override {
    return random_point(box);
  }
};

/// Samples a Sobol sequence, whose digits the seed shifts. draws().count is the position in it.
class SobolSampler final : public Sampler {
 public:
  SobolSampler(std::size_t dimensions, Draws shifting) : Sampler({}), sequence_(dimensions) {
    for (std::size_t axis = 0; axis < dimensions; ++axis) shifts_.push_back(shifting.word());
  }

  void load(const Json& state) override {
    Sampler::load(state);
    sequence_.seed(std::max<std::uint64_t>(draws().count, 1) - 1);
  }

 private:
  std::optional<Point> propose(std::size_t /*place*/, const Box& box) override {
    // Boost leaves out the origin, without which the first 2^k points are not evenly spread.
    const bool is_origin = draws().count++ == 0;
    Point point(box.size());
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      const std::uint32_t digits = is_origin ? 0 : high_word(sequence_());
      point[axis] = box[axis].at(fraction_of(digits ^ shifts_[axis]));
    }
    return point;
  }

  boost::random::sobol sequence_;
  std::vector<std::uint32_t> shifts_;
};

/// The last dimension changes fastest, as in a sweep.
class GridSampler final : public Sampler {
 public:
  explicit GridSampler(std::vector<std::vector<double>> axes)
      : Sampler({}), axes_(std::move(axes)) {}

 private:
  std::optional<Point> propose(std::size_t /*place*/, const Box& /*box*/) override {
    std::uint64_t rest = draws().count;
    Point point(axes_.size());
    for (std::size_t axis = axes_.size(); axis-- > 0;) {
      point[axis] = axes_[axis][rest % axes_[axis].size()];
      rest /= axes_[axis].size();
    }
    if (rest > 0) return std::nullopt;
    ++draws().count;
    return point;
  }
  std::size_t most_refusals() const override { return 100'000'000; }

  std::vector<std::vector<double>> axes_;
};

}  // namespace

Json scored_json(std::span<const Scored> all) {
  Json json = Json::array();
  for (const Scored& one : all) json.push_back(Json::array({one.point, one.scores}));
  return json;
}

std::vector<Scored> scored_from(const Json& json) {
  std::vector<Scored> all;
  for (const Json& one : json)
    all.push_back({one.at(0).get<Point>(), one.at(1).get<std::vector<double>>()});
  return all;
}

bool dominates(std::span<const double> one, std::span<const double> other) {
  return std::ranges::equal(one, other, std::greater_equal()) && !std::ranges::equal(one, other);
}

std::vector<Point> Sampler::ask(std::size_t count, const Box& box, const Allowed& allowed) {
  constexpr std::size_t own_tries = 100;
  std::vector<Point> points;
  points.reserve(count);
  for (std::size_t refusals = 0; points.size() < count;) {
    auto point =
        refusals < own_tries ? propose(points.size(), box) : propose_anything(points.size(), box);
    if (!point) break;
    if (allowed(*point)) {
      points.push_back(std::move(*point));
      refusals = 0;
    } else if (++refusals == most_refusals()) {
      throw InputError(
          "none of {} parameter sets in a row meets the constraints; loosen them, or fit "
          "the space to them",
          refusals);
    }
  }
  return points;
}

Json Sampler::save() const { return {{"draws", draws_.count}}; }
void Sampler::load(const Json& state) { draws_.count = state.at("draws"); }

Point Sampler::random_point(const Box& box) {
  Point point;
  point.reserve(box.size());
  for (const Interval& side : box) point.push_back(side.at(draws_.fraction()));
  return point;
}

Json Breeder::save() const {
  Json state = Sampler::save();
  state["population"] = scored_json(population_);
  return state;
}

void Breeder::load(const Json& state) {
  Sampler::load(state);
  population_ = scored_from(state.at("population"));
}

std::optional<Point> Breeder::propose(std::size_t place, const Box& box) {
  return population_.empty() ? random_point(box) : breed(place, box);
}

std::optional<Point> Breeder::propose_anything(std::size_t /*place*/, const Box& box) {
  return random_point(box);
}

std::unique_ptr<Sampler> make_sampler(SamplerKind kind, const Space& space, std::size_t grid_levels,
                                      const Draws& draws) {
  switch (kind) {
    case SamplerKind::grid:
      return std::make_unique<GridSampler>(space.grid(grid_levels));
    case SamplerKind::outside:
    case SamplerKind::random:
      return std::make_unique<RandomSampler>(draws);
    case SamplerKind::sobol:
      return std::make_unique<SobolSampler>(space.size(), draws);
    case SamplerKind::de:
      return make_differential_evolution(draws);
    case SamplerKind::nsga2:
      break;
  }
  return make_nsga2(draws);
}

}  // namespace lockstep
