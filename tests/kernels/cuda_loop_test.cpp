// Tests the GPU's candle loops, shared series and kept sets, on the stand-in for the driver.
#ifdef LOCKSTEP_STAND_IN

#include <array>

#include "kernels/running_sets.hpp"
#include "kernels/stand_in/fixture.hpp"

namespace lockstep::test {
namespace {

/// The stand-in has this strategy's kernels, and reads no more of an image than their names.
Backend wayward_on(Gpus& gpus) {
  struct Image {
    std::uint32_t magic = 0xBA55ED50;
    std::uint16_t version = 1;
    std::uint16_t own_bytes = 0;
    std::uint64_t other_bytes = sizeof(Image);
    std::array<char, 160> names{
        ".text.lockstep_wayward_start\0.text.lockstep_wayward_series\0"
        ".text.lockstep_wayward_one_pair\0.text.lockstep_wayward_portfolio"};
  };
  static constexpr Image image;
  const StrategyModule* const strategy =
      StrategyChoice::named(LOCKSTEP_SOURCE "/tests/strategies/wayward.hpp").module;
  const CudaCode code{{reinterpret_cast<const char*>(&image), sizeof image}, "wayward"};
  return {.kernel = &strategy->scalar, .gpu = GpuChoice{&gpus, strategy, code}};
}

/// Each kind of order, from each of several candles on.
ParamSets wayward_sets(int count) {
  ParamSets sets{.params = 4};
  for (int set = 0; set < count; ++set)
    sets.add(std::array{1.0 + 37 * set, 2.0 + set % 7, 23.0 * (set % 19), 1.0 * (set % 5)});
  return sets;
}

/// Checks every set against the scalar back end, and returns the number of trades.
double check_on(const Backend& gpu, const Job& job, const ParamSets& sets) {
  const std::vector<Summary> got = run_sets(gpu, job, sets);
  CHECK(std::ranges::equal(got, run_sets({.kernel = gpu.kernel}, job, sets), same_bits));
  double trades = 0;
  for (const Summary& summary : got) trades += summary.trades;
  return trades;
}

/// Advances the sets in steps of growing length, and compares them with a sweep after each.
void check_kept(const Backend& gpu, const Market& market, const AccountSettings& terms,
                const ParamSets& sets) {
  constexpr std::size_t warmup = 20;
  RunningSets kept(gpu, market.job(terms, 0, 1), sets);
  RunningSets on_cpu({.kernel = gpu.kernel}, market.job(terms, 0, 1), sets);
  for (std::size_t first = 0, step = 0; first + 1 < market.rows(); first += step++) {
    const std::size_t rows = std::min(first + step + 1, market.rows());
    Job job = market.job(terms, std::min(warmup, rows), rows);
    job.first_row = first;
    kept.advance(job);
    on_cpu.advance(job);
    CAPTURE(first, rows);
    REQUIRE(std::ranges::equal(kept.summaries(job), on_cpu.summaries(job), same_bits));
  }
}

}  // namespace

TEST_CASE_METHOD(StandIn, "a GPU thread hands its fills over at the first order of another kind") {
  const Backend gpu = wayward_on(gpus());
  for (unsigned seed = 0; seed < 18; ++seed) {
    CAPTURE(seed);
    Scenario scenario = random_scenario(seed, 500);
    for (Series& series : scenario.series) series.instrument.min_value /= 10;
    if (seed % 2 == 1) scenario.series.front().candles.resize(300);
    const Market market = scenario.market();
    CHECK(check_on(gpu, market.job(scenario.terms, seed, market.rows()), wayward_sets(95)) > 95);
  }
}

TEST_CASE_METHOD(StandIn, "a GPU thread keeps its state from one tile to the next") {
  std::vector<Series> series{rough_series(1, "A", 17'000)};
  if (GENERATE(false, true)) series.push_back(rough_series(2, "B", 17'000, 0.3));
  const Market market(series, millis_per_hour);
  const Job job = market.job({.max_open = 1, .leverage = GENERATE(0.0, 2.0)}, 100, market.rows());
  probe();
  check_on(wayward_on(gpus()), job, wayward_sets(10));
  CHECK(driver().tiles == (series.size() == 1 ? 4 : 6));
}

TEST_CASE_METHOD(StandIn, "a GPU thread trades more pairs than it has bits for") {
  std::vector<Series> series;
  series.reserve(70);
  for (unsigned pair = 0; pair < 70; ++pair)
    series.push_back(rough_series(pair, "P" + std::to_string(pair), 250, 0.05));
  const Market market(series, millis_per_hour);
  CHECK(check_on(wayward_on(gpus()), market.job({}, 0, market.rows()), wayward_sets(15)) > 1000);
}

TEST_CASE_METHOD(StandIn, "a GPU computes each setting of a series once in a batch") {
  const Market market({rough_series(1, "A", 200), rough_series(2, "B", 200, 0.1)}, millis_per_hour);
  Job job = market.job({}, 0, market.rows());
  ParamSets grid{.params = 4};
  for (int fast = 2; fast < 10; ++fast) {
    for (int slow = 10; slow < 42; ++slow) grid.add(std::array{1.0 * fast, 1.0 * slow, 0.02, 0.0});
  }
  std::vector<std::size_t> sources{8, 32};
  SECTION("in one batch") {}
  SECTION("in two batches") {
    make_slow();
    sources.front() = 4;
  }
  SECTION("but for each set on random paths") {
    job.paths = {.model = PathModel::bootstrap, .seed = 7, .restart_below = 1U << 27U};
    sources = {256, 256};
  }
  check_on(choose_backend(bundled_strategies().front(), cuda(), grid.size()), job, grid);
  CHECK(driver().sources == sources);
}

TEST_CASE_METHOD(StandIn, "sets that are kept on a GPU give the CPU's summaries at every step") {
  for (unsigned seed = 0; seed < 6; ++seed) {
    CAPTURE(seed);
    const Scenario plain = random_scenario(seed, 300);
    check_kept(wayward_on(gpus()), plain.market(), plain.terms, wayward_sets(40));
    for (const StrategyModule* strategy : strategies_under_test()) {
      CAPTURE(strategy->name);
      const Scenario scenario = random_scenario(*strategy, seed, 300);
      check_kept(choose_backend(*strategy, cuda(), 1), scenario.market(), scenario.terms,
                 scattered_sets(*strategy, seed, 9));
    }
  }
}

TEST_CASE_METHOD(StandIn, "kept sets stay within their bytes, and send little for a new candle") {
  const Market market({rough_series(1, "A", 60), rough_series(2, "B", 60)}, millis_per_hour);
  const Backend gpu = wayward_on(gpus());
  const ParamSets sets = wayward_sets(12'000);
  Job job = market.job({}, 0, market.rows() - 1);
  probe();
  const std::size_t before = driver().most_memory;
  RunningSets kept(gpu, job, sets);
  kept.advance(job);
  // A job of another kind may come between.
  check_same(Scenario{{rough_series(3, "C", 9)}, {}, ema_cross(2, 3)}, 1);

  driver().bytes_in = 0;
  job = market.job({}, 0, market.rows());
  job.first_row = market.rows() - 2;
  kept.advance(job);
  const std::vector<Summary> summaries = kept.summaries(job);
  CHECK(driver().bytes_in < 4096);
  job.first_row = 0;
  CHECK(std::ranges::equal(summaries, run_sets({.kernel = gpu.kernel}, job, sets), same_bits));

  const std::size_t taken = driver().most_memory - before;
  CHECK(taken <= RunningSets::bytes_for(gpu, job, sets));
  CHECK(taken >= RunningSets::bytes_for(gpu, job, sets) / 10 * 8);
}

TEST_CASE_METHOD(StandIn, "kept sets report each failure of their GPU, and leak nothing") {
  const Market market({rough_series(1, "A", 40)}, millis_per_hour);
  const Job job = market.job({}, 5, market.rows());
  const auto attempt = [&](const std::function<void()>& spoil,
                           const Supervision& supervision = {}) {
    reset();
    probe();
    spoil();
    RunningSets kept(wayward_on(gpus()), job, wayward_sets(50));
    kept.advance(job, supervision);
    kept.summaries(job);
  };
  attempt([] {});
  const std::vector<std::string> calls = driver().calls;
  for (int call = 1; call <= std::ssize(calls); ++call) {
    const std::string& name = calls[call - 1];
    if (name == "cuCtxSetCurrent" || name.starts_with("cuMemFree")) continue;
    CAPTURE(call);
    CHECK_THROWS_WITH(attempt([&] { driver().failing_call = call; }), has(name));
    CHECK(gpus().survey().usable.empty());
  }
  CHECK_THROWS_AS(attempt([] { driver().faulty_launch = 1; }), BitsDiffer);

  CHECK_THROWS_WITH(attempt([] { driver().memory = 1000; }), has("out of memory"));
  CHECK_FALSE(gpus().survey().usable.empty());
  std::stop_source stop;
  CHECK_THROWS_AS(attempt([&] { stop.request_stop(); }, {.stop = stop.get_token()}), Cancelled);
  CHECK_FALSE(gpus().survey().usable.empty());
}

}  // namespace lockstep::test

#endif
