// The expected values are the papers' examples, and figures that were worked out independently of
// this code.
#include "backtest/validation/statistics/statistics.hpp"

#include <cmath>
#include <random>

#include "backtest/validation/overfitting.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

Approx to_six_places(double value) { return Approx(value).epsilon(0).margin(1e-6); }

/// Reproduces NumPy's RandomState(seed).standard_normal.
std::vector<double> numpy_normals(unsigned seed, std::size_t count) {
  std::mt19937 bits(seed);
  const auto signed_uniform = [&] {
    const auto high = static_cast<double>(bits() >> 5U);
    return 2 * ((high * 0x1p26 + static_cast<double>(bits() >> 6U)) * 0x1p-53) - 1;
  };
  std::vector<double> normals;
  while (normals.size() < count) {
    const double first = signed_uniform();
    const double second = signed_uniform();
    const double square = first * first + second * second;
    if (square >= 1) continue;
    const double factor = std::sqrt(-2 * std::log(square) / square);
    normals.insert(normals.end(), {factor * second, factor * first});
  }
  return normals;
}

}  // namespace

TEST_CASE("the probabilistic Sharpe ratio and the least track record are the published ones") {
  CHECK(probabilistic_sharpe({0.458, 24, 0, 3}, 0) == to_six_places(0.981675));
  CHECK(probabilistic_sharpe({0.458, 24, -2.448, 10.164}, 0) == to_six_places(0.913361));
  CHECK(probabilistic_sharpe({0.458, 36, -2.448, 10.164}, 0) == to_six_places(0.953505));
  for (const auto [a_year, skewness, kurtosis, periods] : {std::array{252.0, 0.0, 3.0, 688.208037},
                                                           {52, 0, 3, 147.099347},
                                                           {12, 0, 3, 38.877608},
                                                           {12, -0.72, 5.78, 59.895099}}) {
    const ReturnShape shape{2 / std::sqrt(a_year), periods, skewness, kurtosis};
    CHECK(least_track_record(shape, 1 / std::sqrt(a_year), 0.95) == to_six_places(periods));
    CHECK(probabilistic_sharpe(shape, 1 / std::sqrt(a_year)) == to_six_places(0.95));
  }
  CHECK(std::isinf(least_track_record({0.1, 100}, 0.1, 0.95)));

  const auto shape =
      ReturnShape::of(std::array{0.01, -0.02, 0.03, 0.005, -0.01, 0.02, 0.015, -0.005});
  CHECK(shape.sharpe == to_six_places(0.339476));
  CHECK(shape.skewness == to_six_places(-0.116841));
  CHECK(shape.kurtosis == to_six_places(1.965172));
  CHECK(probabilistic_sharpe(shape, 0) == to_six_places(0.807664));
  for (const ReturnShape& none : {ReturnShape::of(std::array{0.1}),
                                  ReturnShape::of(std::array{0.1, 0.1, 0.1}),
                                  {1, 9, 5, 3}}) {
    CHECK(std::isnan(probabilistic_sharpe(none, 0)));
  }
}

TEST_CASE("the deflated Sharpe ratio is the published one") {
  for (const auto [trials, best] :
       {std::array{1.0, 0.0}, {10, 1.574598}, {100, 2.530603}, {1000, 3.255122}, {1e6, 4.867860}}) {
    CHECK(expected_best_sharpe(trials, 1) == to_six_places(best));
  }
  for (const auto [trials, skewness, kurtosis, bar, deflated] :
       {std::array{100.0, -3.0, 10.0, 0.113172, 0.900397},
        {46, -3, 10, 0.100362, 0.950502},
        {47, -3, 10, 0.100735, 0.949404},
        {88, 0, 3, 0.111146, 0.950491},
        {89, 0, 3, 0.111326, 0.949839}}) {
    const double found = expected_best_sharpe(trials, 0.5 / 250);
    CHECK(found == to_six_places(bar));
    CHECK(probabilistic_sharpe({2.5 / std::sqrt(250), 1250, skewness, kurtosis}, found) ==
          to_six_places(deflated));
  }
}

TEST_CASE("the probability of overfitting is exact on a small matrix") {
  // The first period does not fill a block.
  ReturnBlocks blocks(9, 4);
  for (const auto& returns : {std::array<double, 9>{-50, 4, 2, 3, 5, -2, -4, 1, -1},
                              {0, 1, 2, -1, 3, 1, 0, 2, 1},
                              {0, -1, 0, 2, 1, 4, 2, -2, 1},
                              {99, 2, -3, 1, 0, -1, 3, 1, -2}}) {
    blocks.add_trial(returns);
  }
  for (const auto& [chosen, winner, in, out] : {std::tuple(0b0011U, 0, 2.711088, -0.720577),
                                                {0b0101U, 1, 1.224745, 0.731925},
                                                {0b1001U, 1, 2.598076, 0.439155},
                                                {0b0110U, 2, 1.788119, -0.387298},
                                                {0b1010U, 0, 0.774597, 0},
                                                {0b1100U, 1, 1.224745, 0.731925}}) {
    CHECK(blocks.sharpes(chosen)[winner] == to_six_places(in));
    CHECK(blocks.sharpes(blocks.other_half(chosen))[winner] == to_six_places(out));
  }
  CHECK(blocks.overfitting().probability == about(4.0 / 6));
  CHECK(blocks.overfitting().loss_probability == about(2.0 / 6));
}

TEST_CASE("the probability of overfitting follows the published accuracy study") {
  const auto [annual, periods, published] =
      GENERATE(table<double, std::size_t, double>({{0, 1000, 1},
                                                   {1, 500, 0.65},
                                                   {1, 1000, 0.354},
                                                   {1, 2500, 0.093},
                                                   {2, 500, 0.146},
                                                   {2, 1000, 0.011}}));
  constexpr unsigned matrices = 200;
  double mean = 0;
  for (unsigned seed = 0; seed < 10 * matrices; seed += 10) {
    ReturnBlocks blocks(periods, 10);
    for (unsigned column = 0; column < 10; ++column) {
      std::vector<double> returns = numpy_normals(seed + column, periods);
      const double centre = mean_of(returns);
      const double wanted = column == 0 ? annual / std::sqrt(365.25 * 5 / 7) : 0;
      const double shift = centre * (wanted / ReturnShape::of(returns).sharpe - 1);
      for (double& value : returns) value += shift;
      blocks.add_trial(returns);
    }
    mean += blocks.overfitting().probability / matrices;
  }
  CHECK(mean == Approx(published).margin(0.04));
}

TEST_CASE("the block length is that of the arch library's example") {
  std::vector<double> values = numpy_normals(0, 10'100);
  for (std::size_t at = 1; at < values.size(); ++at) values[at] += 0.3 * values[at - 1];
  CHECK(best_block_length(std::span(values).subspan(100)) == to_six_places(13.635665));
  CHECK(best_block_length(std::array{2.0, 2.0}) == 1);
}

TEST_CASE("the mean correlation is over all pairs of series that vary") {
  MeanCorrelation correlation;
  for (const auto& series : {std::array{1.0, 2.0, 3.0}, {10, 30, 50}, {7, 7, 7}, {1, 3, 2}})
    correlation.add(series);
  CHECK(correlation.value() == about((1 + 0.5 + 0.5) / 3));
  CHECK(percentile({4, 1, 2, 8}, 0.5) == 3);
}

}  // namespace lockstep::test
