// Samplers, which choose the points that a search tries.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>

#include "backtest/search/samplers/draws.hpp"
#include "backtest/search/space.hpp"
#include "base/json_fwd.hpp"
#include "base/names.hpp"

namespace lockstep {

/// Users cannot choose `outside`, which stands for a Proposer.
enum class SamplerKind : std::uint8_t { grid, random, sobol, de, nsga2, outside };

template <>
inline constexpr std::array enum_names<SamplerKind>{"grid", "random", "sobol", "de", "nsga2"};

/// Whether a sampler's next points depend on the results of its earlier ones.
constexpr bool learns(SamplerKind kind) {
  return kind == SamplerKind::de || kind == SamplerKind::nsga2 || kind == SamplerKind::outside;
}

/// A point that has been tried.
struct Scored {
  Point point;
  std::vector<double> scores;  ///< [objective]. More is better, and a failed trial's are `failed`.

  static constexpr double failed = -1e300;
};

Json scored_json(std::span<const Scored> all);
std::vector<Scored> scored_from(const Json& json);

/// Proposes points a batch at a time. The same state and the same results give the same points.
class Sampler {
 public:
  using Allowed = std::function<bool(const Point&)>;

  explicit Sampler(const Draws& draws) : draws_(draws) {}
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;
  virtual ~Sampler() = default;

  /// Returns `count` points, or fewer if a grid has run out. Throws an InputError if it finds no
  /// point that is allowed.
  std::vector<Point> ask(std::size_t count, const Box& box, const Allowed& allowed);
  /// Receives the scores of the whole last batch, in the same order.
  virtual void tell(std::span<const Scored> /*batch*/) {}
  /// Forgets what the sampler has learnt.
  virtual void restart() {}

  virtual Json save() const;
  virtual void load(const Json& state);

 protected:
  /// Returns a candidate for `place` in the batch, or nothing when there are no more.
  virtual std::optional<Point> propose(std::size_t place, const Box& box) = 0;
  /// The fallback for when propose() keeps giving points that are not allowed.
  virtual std::optional<Point> propose_anything(std::size_t place, const Box& box) {
    return propose(place, box);
  }
  virtual std::size_t most_refusals() const { return 1'000'000; }

  Point random_point(const Box& box);
  Draws& draws() { return draws_; }

 private:
  Draws draws_;
};

/// A sampler that breeds each batch from a population.
class Breeder : public Sampler {
 public:
  using Sampler::Sampler;

  void restart() override { population().clear(); }
  Json save() const override;
  void load(const Json& state) override;

 protected:
  virtual Point breed(std::size_t place, const Box& box) = 0;
  std::vector<Scored>& population() { return population_; }

 private:
  std::optional<Point> propose(std::size_t place, const Box& box) final;
  std::optional<Point> propose_anything(std::size_t place, const Box& box) final;

  std::vector<Scored> population_;
};

std::unique_ptr<Sampler> make_sampler(SamplerKind kind, const Space& space, std::size_t grid_levels,
                                      const Draws& draws);
std::unique_ptr<Sampler> make_differential_evolution(const Draws& draws);
std::unique_ptr<Sampler> make_nsga2(const Draws& draws);

/// Whether `one` is at least as good as `other` in every score, and better in at least one.
bool dominates(std::span<const double> one, std::span<const double> other);

}  // namespace lockstep
