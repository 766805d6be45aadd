#include "daemon/inputs/column_wait.hpp"

#include <fstream>

#include <fmt/core.h>

#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"
#include "support/trader_harness.hpp"

namespace lockstep::test {
namespace {

StrategyChoice scored_strategy() {
  return StrategyChoice::named(LOCKSTEP_SOURCE "/tests/strategies/scored.hpp");
}

/// A file with rows at those hours, and a wait of five seconds on a clock that the test sets.
class ScoreFile {
 public:
  explicit ScoreFile(std::initializer_list<Millis> hours) {
    for (const Millis at : hours) add(at);
    files.emplace(std::vector<std::filesystem::path>{file_}, *scored_strategy().module,
                  std::vector<std::string>{"A/USDT"});
    wait_.emplace(*files, 5000, millis_per_hour);
  }

  void add(Millis at) {
    std::ofstream(file_, std::ios::app) << fmt::format("{},{}\n", format_time(hour(at)), at + 1);
  }

  bool holds(Millis candle, Millis now, Millis age = 0) {
    wait_until("the file has been read", [&] { return files->refresh(); });
    return wait_->holds_back({hour(candle), {Candle{hour(candle)}}, age}, now);
  }

  std::optional<ColumnFiles> files;

 private:
  Scratch scratch_;
  std::string file_ = scratch_.write("scores.csv", "timestamp,score\n");
  std::optional<ColumnWait> wait_;
};

}  // namespace

TEST_CASE("a bar waits for its value until that is written, or the deadline after the close") {
  ScoreFile scores({0, 1, 2, 3});
  CHECK_FALSE(scores.holds(3, 0));
  CHECK(scores.holds(4, 0));
  scores.add(4);
  CHECK_FALSE(scores.holds(4, 1));

  CHECK(scores.holds(5, 10'000, 2000));
  CHECK(scores.holds(5, 12'999, 2000));
  CHECK_FALSE(scores.holds(5, 13'000, 2000));
  CHECK_FALSE(scores.holds(6, 20'000, 5000));
}

TEST_CASE("a column that comes every eight hours holds up no candle in between") {
  ScoreFile scores({0, 8, 16, 24});
  for (Millis candle = 24; candle < 32; ++candle) CHECK_FALSE(scores.holds(candle, 0));
  CHECK(scores.holds(32, 0));
}

TEST_CASE("a writer that has stopped is waited for three times, and again once it writes") {
  ScoreFile scores({0, 1, 2, 3});
  for (const Millis candle : {4, 5, 6}) {
    CHECK(scores.holds(candle, 0));
    CHECK_FALSE(scores.holds(candle, 5000));
  }
  CHECK_FALSE(scores.holds(7, 0));
  scores.add(7);
  CHECK(scores.holds(8, 0));
}

TEST_CASE("a position that is closed while its bar waits is not bought again by that bar") {
  const ScoreFile scores({0});
  const Scratch scratch;
  TraderHarness harness(scratch / "state",
                        settings_of({{{"A/USDT"}}, {}, scored_strategy()}, PaperFills::quotes), {},
                        {}, {}, *scores.files);
  const auto close = [&](Millis at) {
    harness.play(std::vector<Bar>{{hour(at), {Candle{hour(at), 100, 100, 100, 100, 1}}}});
  };
  const auto quote = [&](Millis at) { harness.trader().on_quote({0, 100, 100, hour(at)}); };
  const auto is_long = [&] {
    return harness.trader().engine().state().pairs[0].position.has_value();
  };
  close(0);
  quote(1);
  REQUIRE(is_long());

  harness.trader().instruct({Instruction::Kind::close, "A/USDT"});
  quote(2);
  CHECK_FALSE(is_long());
  close(1);
  quote(2);
  CHECK_FALSE(is_long());
  close(2);
  quote(3);
  CHECK(is_long());
}

}  // namespace lockstep::test
