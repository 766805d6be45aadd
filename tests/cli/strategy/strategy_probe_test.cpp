// Mistakes that compile, and right strategies that resemble them, with the real compilers.
#include <regex>

#include <fmt/core.h>

#include "base/system/child_process.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

constexpr const char* band_source = R"(#include "strategy/strategy.hpp"
using namespace lockstep;
template <class Real>
struct Dips {
  static constexpr const char* name = "dips";
  static constexpr std::array params{int_param("low", 30, 0, 50), int_param("high", 70, 50, 99)};
  Real least, most;
  Rsi<Real> rsi{14};
  Resample daily{millis_per_day};
  Dips(Real low, Real high) : least(low), most(high) {}
  Real warmup() const { return rsi.warmup(); }
  Real strength(const Candle& candle) { return rsi(candle.close); }
  void on_candle(const Context& candle, const Position<Real>& position, Orders<Real>& orders) {
    const Real now = strength(candle);
    orders.enter_long(now < least);
    orders.exit(now > most);
  }
};
using Plain = Dips<double>;
LOCKSTEP_STRATEGY(Dips);
)";

enum class Written : bool { in_lanes, on_doubles };

struct SilentMistake {
  Written written;
  std::string right;
  std::string wrong;
  int line;
  std::string said;

  std::string source() const {
    const std::string text = replaced(band_source, right, wrong);
    return written == Written::on_doubles ? replaced(text, "STRATEGY(Dips)", "STRATEGY(Plain)")
                                          : text;
  }
};

using enum Written;

const std::string band_exit = "orders.exit(now > most);";
const std::string band_constructor = "Dips(Real low, Real high) : least(low), most(high) {}";

const SilentMistake chain_of_variables{in_lanes, "now < least", "least <= now < most", 15, "chain"};
const SilentMistake chain_of_equals{on_doubles, "now < least", "least == now == most", 15, "chain"};
const SilentMistake second_call{on_doubles, "now > most", "rsi(candle.close) > most", 16,
                                "twice on one candle, here and at my.hpp:12"};
const SilentMistake rare_call_of_helper{
    in_lanes, band_exit,
    "if (candle.close > 40'000 && day_of_week(candle.time) == 6) strength(candle);", 12,
    "both times by this line"};
const SilentMistake swapped_in_template{
    in_lanes, band_constructor,
    "template <class T> Dips(Setup<Real>&, const T& high_, /* low, */\n"
    "  const T& low_, std::array<int, 2> = {1, 2}) : least(low_), most(high_) {}",
    10, "argument high_ is given the parameter low, not high"};

void check_refusals(const std::vector<SilentMistake>& mistakes, const Words& environment = {}) {
  const Author author;
  for (const SilentMistake& mistake : mistakes) {
    CAPTURE(mistake.wrong);
    author.folder.write("my.hpp", mistake.source());
    const std::string said = author.refusal(environment + backtest_of("my.hpp"));
    CHECK_THAT(said, has(fmt::format(" my.hpp:{}: ", mistake.line)));
    CHECK_THAT(said, has(mistake.said));
  }
}

/// Checks that unusual.hpp passes the probe, on candles whose holes make two equal four-hour
/// candles close at once.
void check_unusual_is_accepted(const Words& environment) {
  const Author author;
  std::vector<Candle> candles;
  for (Millis hour = 0; hour < 1000; ++hour) {
    if (hour % 8 < 2 || hour % 8 == 7) {
      candles.push_back({(480'000 + hour) * millis_per_hour, 50, 50, 50, 50, 1});
    }
  }
  author.folder.write_candles("ETH_USDT-1h.csv", candles);
  const Outcome outcome =
      author.run(environment + backtest_of(LOCKSTEP_SOURCE "/tests/strategies/unusual.hpp"));
  CAPTURE(outcome.err);
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, !has("checked for mistakes"));
}

}  // namespace

TEST_CASE("a chain of comparisons is refused at its line") {
  check_refusals({{on_doubles, "now < least", "20 < now < 30", 15, "write a < b && b < c"},
                  chain_of_variables,
                  chain_of_equals});
}

TEST_CASE("an indicator that is fed twice on one candle is refused at its line") {
  check_refusals(
      {rare_call_of_helper,
       {on_doubles, band_exit, "if (position.gain_at(candle.close) > 0.2) rsi(candle.high);", 16,
        "twice"},
       {on_doubles, band_exit, "if (least == 0) rsi(candle.close);", 16, "(seen with low=0 high="},
       {on_doubles, "strength(candle);",
        "0; for (int level : {70, 80}) orders.exit(strength(candle) > level);", 12, "twice"},
       {on_doubles, band_exit,
        "daily(candle);\nfor (const Candle& day : daily(candle)) most = day.high;", 17,
        "here and at my.hpp:16"}});

  const Author author;
  const std::string further = replaced(second_call.source(), "Rsi<Real> rsi", "Tema<Real> rsi");
  author.folder.write("my.hpp",
                      "#include \"strategy/indicators/smoothers/repeated.hpp\"\n" + further);
  CHECK_THAT(author.refusal(backtest_of("my.hpp")), has("one of those in repeated.hpp"));
}

TEST_CASE("a shared series that would give other values than it seems to is refused at its line") {
  const std::string plain = "Real strength(const Candle& candle) { return rsi(candle.close); }";
  const std::string shared = "SharedSeries<Real, Rsi<Real>, &Candle::close> own{14};\n";
  check_refusals(
      {{in_lanes, plain,
        shared + "void list_shared(const auto& list) { list(own); }\n"
                 "Real strength(Candle mid) { mid.close = mid.high; return own(mid); }",
        14, "is called with another here"},
       {in_lanes, plain,
        shared + "void list_shared(const auto& list) { if (any_lane(least > 20)) list(own); }\n"
                 "Real strength(const Candle& candle) { return own(candle); }",
        13, "always list the same series"},
       {in_lanes, plain,
        shared + "void list_shared(const auto& list) { list(own, own); }\n"
                 "Real strength(const Candle& candle) { return own(candle); }",
        13, "each series only once"},
       {in_lanes, plain,
        shared +
            "void list_shared(const auto& list) { list(own); }\n"
            "Real strength(const Candle& candle) { own = decltype(own)(14); return own(candle); }",
        13, "cannot assign to it"}});
}

TEST_CASE("arguments or members in another order than params are refused by name") {
  check_refusals({swapped_in_template});

  const Author author;
  const std::string aggregate = replaced(band_source, band_constructor, "");
  author.folder.write("my.hpp",
                      replaced(aggregate, "Real least, most;",
                               "Real high, low; static constexpr int least = 1, most = 2;"));
  CHECK_THAT(author.refusal(backtest_of("my.hpp")),
             has("my.hpp:7: the member high is given the parameter low"));

  author.folder.write("base.hpp",
                      replaced(band_source, "Real low, Real high", "Real high, Real low"));
  author.folder.write("my.hpp",
                      "#include \"base.hpp\"\nstruct Heir : Plain { using Plain::Plain; };\n"
                      "LOCKSTEP_STRATEGY(Heir);\n");
  CHECK_THAT(author.refusal(backtest_of("my.hpp")),
             has("base.hpp:10: the constructor argument high"));
}

TEST_CASE("a refused strategy leaves no module, so the next command refuses it too") {
  const Author author;
  author.folder.write("my.hpp", second_call.source());
  author.folder.write("paper.toml",
                      "[market]\npairs = [\"ETH/USDT\"]\ntimeframe = \"1h\"\n"
                      "[strategy]\nname = \"my.hpp\"\n");
  for (const Words& command :
       {sweep_of("my.hpp", "low=10:20"), Words{"strategy", "build", "my.hpp"},
        Words{"check", "--config", "paper.toml"}}) {
    CHECK_THAT(author.refusal(command), has(second_call.said));
  }
}

TEST_CASE("what only resembles a mistake is accepted") { check_unusual_is_accepted({}); }

TEST_CASE("Clang finds the same mistakes as GCC, and no others") {
  if (!find_program("clang++-19")) {
    WARN("SKIPPED: there is no clang++-19");
    return;
  }
  const Words clang{"CXX=clang++-19"};
  check_refusals({chain_of_variables, chain_of_equals, rare_call_of_helper, swapped_in_template},
                 clang);
  check_unusual_is_accepted(clang);
}

TEST_CASE("a strategy that crashes in the probe runs with a warning, also from the cache") {
  const Author author;
  author.folder.write("my.hpp",
                      replaced(band_source, band_exit,
                               "if (candle.timeframe() != millis_per_hour) __builtin_trap();"));
  for (const Words& environment : {Words{}, no_compiler}) {
    const Outcome outcome = author.run(environment + backtest_of("my.hpp"));
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.err, has("my.hpp could not be fully checked for mistakes: it crashed"));
  }
}

TEST_CASE("the probe watches every indicator that strategy.hpp includes") {
  const std::string manual = read_file(LOCKSTEP_SOURCE "/docs/indicators.md");
  const std::string monitored = read_file(LOCKSTEP_SOURCE "/kernels/user/probe/monitored.hpp");
  // The second cell of a row names the class, and then a header unless strategy.hpp includes it.
  const std::regex included(R"(\n\| `[a-z]\w*\([^|]*\| `([A-Z]\w*)[^`]*`(?! in ))");
  std::vector<std::string> names(
      std::sregex_token_iterator(manual.begin(), manual.end(), included, 1), {});
  names.emplace_back("Resample");
  CHECK(names.size() >= 30);
  for (const std::string& name : names) {
    CHECK_THAT(monitored, has(fmt::format("#define {0} Monitored{0}\n", name)));
  }
}

}  // namespace lockstep::test
