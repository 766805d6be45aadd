// Tests the warnings that a result carries, and which parameter sets can win.
#include "base/json.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"
#include "support/scripted.hpp"

namespace lockstep::test {
namespace {

/// A strategy that enters at the first close. Its parameters set its side, its exit, its stop and
/// target, and its partial exits.
constexpr const char* holder_source = R"(#include "strategy/strategy.hpp"
using namespace lockstep;
struct Holder {
  static constexpr const char* name = "holder";
  static constexpr std::array params{int_param("side", 1, -1, 1), int_param("leave", 0, 0, 99),
                                     float_param("level", 0, 0, 1), float_param("part", 0, 0, 1)};
  double side, leave, level, part, seen = 0;
  Holder(double s, double l, double v, double p) : side(s), leave(l), level(v), part(p) {}
  double warmup() const { return 0; }
  void on_candle(const Candle&, const Position<double>&, LongShortOrders<double>& orders) {
    const bool enters = leave == 0 || seen == 0;
    orders.enter_long(enters && side >= 0);
    orders.enter_short(enters && side <= 0);
    orders.exit(leave > 0 && seen == leave);
    orders.reduce(part > 0, part);
    orders.protect(level, level);
    seen += 1;
  }
};
LOCKSTEP_STRATEGY(Holder);
)";

class Holder {
 public:
  Words on(const std::vector<Prices>& prices, const std::string& name = "A_USD-1d.csv") const {
    std::vector<Candle> candles = hourly(prices).candles;
    for (Candle& candle : candles) candle.time = new_year + 24 * (candle.time - new_year);
    std::erase_if(candles, [](const Candle& candle) { return candle.open == 0; });
    return {"--data", scratch_.write_candles(name, candles)};
  }
  Words costless_run(const std::string& command) const {
    return {command, "--strategy", source_, "--fee", "0", "--slippage", "0", "--backend", "scalar"};
  }
  /// Runs the command, and returns its only warning, which must be on standard error too.
  std::string warning(const Words& flags, const std::string& command = "backtest") const {
    const Outcome outcome = run_program(costless_run(command) + flags + Words{"--json"});
    const Json warnings = parse_json(outcome.out).at("warnings");
    CAPTURE(outcome.err);
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(outcome.err, has(warnings[0].get<std::string>()));
    return warnings[0];
  }

 protected:
  Scratch scratch_;
  std::string source_ = scratch_.write("holder.hpp", holder_source);
};

}  // namespace

TEST_CASE_METHOD(Holder, "a result warns of each doubtful thing that it rests on") {
  const std::vector<Prices> calm{{100}, {100}, {101}, {102}};
  const Outcome clean = run_program(costless_run("backtest") + on(calm) + Words{"--json"});
  CHECK(parse_json(clean.out).at("warnings").empty());
  CHECK_THAT(clean.err, !has("warning"));

  CHECK_THAT(warning(on({{400}, {400}, {100}, {101}})), has("from 400 to 100 on 2024-01-03"));
  CHECK_THAT(warning(on({{400}, {400}, {100}}) + Words{"--grid", "leave=5:6"}, "sweep"),
             has("split"));
  CHECK_THAT(warning(on(calm) + Words{"--tick", "5"}), has("2 of 4 closes of A/USD, such as 101"));
  CHECK_THAT(warning(on({{100}, {0}, {0}, {120}, {120}, {120}, {120}}) + Words{"--fill-gaps"}),
             has("invented"));
  CHECK_THAT(warning(on(calm) + on({{10}, {10}}, "B_USD-1d.csv")), has("B/USD on 2024-01-02"));
  CHECK_THAT(warning(on(calm) + Words{"--set", "side=0"}), has("long and short at once"));
  CHECK_THAT(warning(on(calm) + Words{"--set", "part=0.001", "--lot", "1"}), has("partial exit"));

  const Prices wild{100, 130, 70, 100};
  CHECK_THAT(
      warning(on({{100}, wild, {100}, {100}, wild, {100}, {100}}) + Words{"--set", "level=0.2"}),
      has("2 of 3 trades ended in a candle that reached both"));
  CHECK_THAT(
      warning(on(std::vector<Prices>(9, {100, 100, 99, 100})) + Words{"--set", "level=0.001"}),
      has("8 of 8 trades ended at a stop nearer"));
}

TEST_CASE_METHOD(Holder, "a ruined set wins no sweep and no search") {
  const Words rising = on({{100}, {100}, {130}, {170}, {220}, {280}});
  CHECK_THAT(warning(rising + Words{"--set", "side=-1"}), has("ruined on 2024-01-05"));
  const std::string traces = scratch_ / "traces.csv";
  run_for_json(costless_run("backtest") + rising + Words{"--set", "side=-1", "--traces", traces});
  CHECK(std::stod(read_csv(traces).back().at("equity")) == about(-2000));
  for (const char* objective : {"sharpe", "trades", "fees"}) {
    CAPTURE(objective);
    const Words flags = rising + Words{"--objective", objective};
    CHECK(run_for_json(costless_run("sweep") + flags +
                       Words{"--grid", "side=-1,1"})["best"]["params"]["side"] == 1);
    CHECK(run_for_json(costless_run("optimize") + flags +
                       Words{"--space", "side=-1:1", "--sampler", "grid", "--study",
                             scratch_ / (std::string(objective) +
                                         ".study")})["best"]["params"]["side"] == 1);
  }
  const Json none = run_for_json(costless_run("sweep") + rising +
                                 Words{"--set", "side=-1", "--grid", "leave=8:9"});
  CHECK(none["best"].is_null());
  CHECK(none["warnings"].size() == 1);
}

TEST_CASE_METHOD(Holder, "a set with no losing day ranks first, by its return") {
  const Words data = on({{100}, {100}, {110}, {120}, {130}, {125}, {125}});
  for (const char* objective : {"sortino", "calmar", "profit_factor"}) {
    CAPTURE(objective);
    const Words flags = data + Words{"--objective", objective};
    const Json swept = run_for_json(costless_run("sweep") + flags + Words{"--grid", "leave=1:4"});
    CHECK(swept["best"]["params"]["leave"] == 3);
    CHECK(swept["best"]["metrics"][objective].is_null());
    CHECK(run_for_json(costless_run("optimize") + flags +
                       Words{"--space", "leave=1:4", "--sampler", "grid", "--study",
                             scratch_ / (std::string(objective) +
                                         ".study")})["best"]["params"]["leave"] == 3);
  }
}

TEST_CASE("a result that reads columns is unchecked for lookahead") {
  const Scratch scratch;
  const std::string source = scratch.write("reader.hpp", R"(#include "strategy/strategy.hpp"
using namespace lockstep;
struct Reader {
  static constexpr const char* name = "reader";
  static constexpr auto columns = column_names("score");
  double warmup() const { return 0; }
  void on_candle(const Context& candle, const Position<double>&, Orders<double>& orders) {
    orders.enter_long(candle.column(columns["score"]) > 0);
  }
};
LOCKSTEP_STRATEGY(Reader);
)");
  const Words plain{"backtest", "--data",
                    scratch.write_candles("a.csv", rough_series(1, "A", 50).candles)};
  const Words reading = plain + Words{"--strategy", source, "--columns",
                                      scratch.write("c.csv", "time,score\n2024-01-01,1\n")};
  CHECK(run_for_json(plain)["lookahead_checked"] == true);
  CHECK(run_for_json(reading)["lookahead_checked"] == false);
  CHECK_THAT(run_program(reading).out, has("UNCHECKED"));
}

}  // namespace lockstep::test
