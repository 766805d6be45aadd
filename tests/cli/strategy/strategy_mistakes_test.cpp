// Tests the messages that an author gets for a wrong strategy, with the real compiler.
#include <algorithm>

#include <fmt/core.h>

#include "base/system/child_process.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"

namespace lockstep::test {
namespace {

constexpr const char* sound = R"(#include "strategy/strategy.hpp"
using namespace lockstep;
template <class Real>
struct Mine {
  static constexpr const char* name = "mine";
  static constexpr std::array params{int_param("period", 9, 2, 50),
                                     float_param("stop", 0.1, 0, 1)};
  static constexpr auto tags = tag_names("up");
  Ema<Real> average;
  Mine(Real period, Real) : average(period) {}
  Real warmup() const { return average.warmup(); }
  void on_candle(const Candle& candle, const Position<Real>&, Orders<Real>& orders) {
    const Real mean = average(candle.close);
    orders.enter_long(candle.close > mean, tags["up"]);
  }
};
LOCKSTEP_STRATEGY(Mine);
)";

struct Mistake {
  std::string right;
  std::string wrong;
  int line;
  std::string said;
  std::string include;
};

const std::string entry = R"(orders.enter_long(candle.close > mean, tags["up"]);)";
const Mistake if_on_a_mask{entry, "if (mean > 1.0) orders.enter_long(true);", 14, "select("};
const Mistake unknown_tag{R"(tags["up"])", R"(tags["upp"])", 14, "is not in its list"};
const Mistake no_warmup{"Real warmup() const", "Real lookback() const", 17, "Real warmup() const"};

void check_report(const Mistake& mistake, const Words& environment) {
  CAPTURE(mistake.wrong);
  const Author author;
  const std::string include = mistake.include.empty() ? "" : "#include " + mistake.include + "\n";
  author.folder.write("my.hpp", include + replaced(sound, mistake.right, mistake.wrong));
  const std::string all = author.refusal(environment + backtest_of("my.hpp"));
  const std::string said = all.substr(all.find("lockstep: "));
  CHECK_THAT(said, has(fmt::format(" my.hpp:{}: ", mistake.line + (include.empty() ? 0 : 1))));
  CHECK_THAT(said, has(mistake.said));
  CHECK(std::ranges::count(said, '\n') <= 3);
  CHECK(said.size() < 600);
}

void check_reports(const std::vector<Mistake>& mistakes, const Words& environment = {}) {
  for (const Mistake& mistake : mistakes) check_report(mistake, environment);
}

}  // namespace

TEST_CASE("a mistake in a strategy's code is reported briefly, at its line") {
  check_reports(
      {if_on_a_mask, unknown_tag,
       Mistake{"> mean,", "> std::max(mean, mean),", 14, "use greater, lesser", "<algorithm>"},
       Mistake{"> mean,", "> std::log(mean),", 14, "natural_log", "<cmath>"},
       Mistake{"const Real mean", "const double mean", 13, "keep it in a Real"},
       Mistake{"Ema<Real>", "Sma<Real>", 10, "average(setup, period)"},
       Mistake{"Ema<Real>", "SharedSeries<Real, Ema<Real>>", 9, "&Candle::close>"},
       Mistake{"Ema<Real>", "SharedSeries<Real, Rsi<Real>>", 9, "&Candle::close>"},
       Mistake{"Ema<Real> average;",
               "Ema<Real> average; SharedSeries<Real, Sma<Real>, &Candle::close> more{9};", 9,
               "average(setup, period)"},
       Mistake{"using namespace lockstep;", "", 6, "using namespace lockstep;"},
       Mistake{"enter_long", "enter_short", 14, "LongShortOrders<Real>&"},
       Mistake{"candle.close >", "candle.clsoe >", 14, "clsoe"},
       Mistake{"using namespace lockstep;", R"(#include "missing.hpp")", 2, "missing.hpp"}});
}

TEST_CASE("a strategy that breaks the contract is told what it lacks") {
  check_reports(
      {no_warmup,
       Mistake{"Real> average;", "Real> average; std::vector<double> all;", 9, "heap", "<vector>"},
       Mistake{"LOCKSTEP_STRATEGY(Mine);", "", 16, "LOCKSTEP_STRATEGY(YourStruct)"},
       Mistake{"char* name", "char* title", 17, "needs a name"},
       Mistake{"constexpr std::array", "inline std::array", 6, "static constexpr std::array"},
       Mistake{"Real period, Real)", "Real period)", 6, "one Real for each of params"},
       Mistake{"const Position<Real>&, ", "", 12, "const Position<Real>& position"},
       Mistake{"Orders<Real>& orders", "Orders<Real> orders", 12, "Orders<Real>& orders)"}});
}

TEST_CASE("a strategy's parameters must be distinct and within their ranges") {
  check_reports({Mistake{R"("stop")", R"("period")", 6, "twice"},
                 Mistake{"0.1, 0, 1", "3, 0, 1", 7, "default of stop cannot be 3"}});
}

TEST_CASE("Clang's errors are reported as GCC's are") {
  if (!find_program("clang++-19")) {
    WARN("SKIPPED: there is no clang++-19");
    return;
  }
  check_reports({if_on_a_mask, unknown_tag, no_warmup}, {"CXX=clang++-19"});
}

}  // namespace lockstep::test
