#include <filesystem>

#include "base/json.hpp"
#include "base/text.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"

namespace lockstep::test {
namespace {

namespace fs = std::filesystem;

struct Saved {
  Scratch scratch;
  std::string data = scratch.write_candles("A_USDT-1h.csv", rough_series(1, "", 400, 0.05).candles);
  Json result = run_for_json({"backtest", "--data", data});
};

/// Runs `rerun` on a copy of the result in an empty folder, away from the manifest's files.
Outcome rerun(const Json& result, const Words& flags = {}) {
  const Scratch elsewhere;
  return run_program(Words{"rerun", elsewhere.write("result.json", to_text(result))} + flags);
}

void check_refused(const Outcome& outcome, const std::string& message) {
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, has(message));
}

}  // namespace

TEST_CASE("a backtest's summary states its assumptions") {
  const Saved saved;
  CHECK_THAT(run_program({"backtest", "--data", saved.data}).out,
             has("cash 10000, stake free cash / free slots, one slot a pair, fee 0.001") &&
                 has("nothing is rounded") && has("Gaps      kept") && has("at the next open") &&
                 has("the stop beats the target") && has("Sortino") && has("\n2024-01 ") &&
                 has(saved.result["digest"]));
  CHECK_THAT(run_program({"backtest", "--data", saved.data, "--tick", "0.01", "--fill-gaps",
                          "--min-age", "2d"})
                 .out,
             has("Steps     tick 0.01\n") && has("filled with flat") && has("at least 2d old"));
}

TEST_CASE("two outputs cannot be one file") {
  const Saved saved;
  const Words backtest{"backtest", "--data", saved.data, "--trades", saved.scratch / "out"};
  check_refused(run_program(backtest + Words{"--report", saved.scratch / "./out"}), "two outputs");
  check_refused(run_program(backtest + Words{"--traces", saved.data}), "is also an input");
  CHECK(!fs::exists(saved.scratch / "out"));
}

TEST_CASE("rerun gives the same result from JSON and from a report, whatever flags made it") {
  const Scratch scratch;
  Words flags{"--data"};
  for (const unsigned seed : {1U, 2U, 3U}) {
    const std::string name = std::to_string(seed) + "_USDT-1h.csv";
    flags.push_back(scratch.write_candles(name, rough_series(seed, "", 1500, 0.05).candles));
  }
  flags = flags + Words{"--pair-file", scratch.write("pairs", "3/USDT\n1/USDT\n"), "--detail",
                        scratch.write_candles("1_USDT-30m.csv", {{hour(0), 1, 1, 1, 1}})};
  for (const std::string_view word :
       split("--strategy gold_breakout --set channel=5 trend=3 --from 2024-01-05 --to 2024-02-20 "
             "--fill-gaps --seed 7 --tick 0.01 --lot 0.1 --min-order 5 --cash 5000 --max-open 1 "
             "--maker-fee -0.0001 --slippage 0.0001 --spread 0.0002 --estimate-spread "
             "--short-holding-cost 0.1 --pair-order shuffle --top 1 --refresh 6h --min-age 1d",
             ' ')) {
    flags.emplace_back(word);
  }
  const Json first = run_for_json(Words{"backtest", "--report", scratch / "report.html"} + flags);
  REQUIRE(first["metrics"]["trades"] > 10);
  const Json swept = run_for_json(
      Words{"sweep", "--grid", "atr=5:9:2", "risk=0.01:0.02:0.01", "--objective", "calmar"} +
      flags);
  fs::remove(scratch / "pairs");

  for (const auto& file : {scratch.write("result.json", to_text(first)), scratch / "report.html"}) {
    Json again = run_for_json({"rerun", file});
    CHECK(again["rerun"] ==
          Json{{"same", true}, {"recorded_digest", first["digest"]}, {"changes", Json::array()}});
    again.erase("rerun");
    CHECK(again == first);
  }
  const Json again =
      run_for_json({"rerun", scratch.write("sweep.json", to_text(swept)), "--backend", "scalar"});
  CHECK((again["sets"] == 6 && again["backend"]["name"] == "scalar"));
  CHECK((again["digest"] == swept["digest"] && again["best"] == swept["best"]));
}

TEST_CASE("rerun refuses changed data by name, and finds moved data") {
  const Saved saved;
  const Scratch moved;
  fs::copy(saved.data, moved / "A_USDT-1h.csv");
  saved.scratch.write_candles("A_USDT-1h.csv", rough_series(2, "", 400).candles);
  check_refused(rerun(saved.result), saved.data + " has changed");

  const Outcome anyway = rerun(saved.result, {"--allow-changes", "--json"});
  CHECK(anyway.status == 1);
  CHECK_THAT(anyway.err, has("the digest differs"));
  CHECK(parse_json(anyway.out)["rerun"]["changes"] == Json{saved.data + " has changed"});

  CHECK_THAT(rerun(saved.result, {"--look-in", saved.scratch / "", moved / ""}).out,
             has("The digest is the same"));
  fs::remove(saved.data);
  check_refused(rerun(saved.result, {"--allow-changes"}), saved.data + " is not there");
  CHECK(run_program({"rerun", moved.write("result.json", to_text(saved.result))}).status == 0);
}

TEST_CASE("rerun refuses a strategy of another release until it is told to go on") {
  Saved saved;
  saved.result["manifest"]["strategy"]["code_id"] = "older";
  check_refused(rerun(saved.result), "the code of ema_cross");
  CHECK(rerun(saved.result, {"--allow-changes"}).status == 0);
}

TEST_CASE("rerun checks a strategy's file before it compiles it") {
  Saved saved;
  const std::string source = saved.scratch.write("mine.hpp", "#error compiled\n");
  saved.result["manifest"]["strategy"]["file"] = {{"path", source}, {"hash", "0"}};
  check_refused(rerun(saved.result), source + " has changed");

  saved.result["manifest"]["strategy"].update({{"name", source}, {"file", nullptr}});
  check_refused(rerun(saved.result), "is not a bundled strategy");
}

TEST_CASE("rerun follows a user's strategy, the header that it includes and its other inputs") {
  const Author author;
  author.folder.write("limit.hpp", "constexpr double limit = 0;");
  author.folder.write("mine.hpp", R"(#include "strategy/strategy.hpp"
#include "limit.hpp"
using namespace lockstep;
template <class Real>
struct Mine {
  static constexpr const char* name = "mine";
  static constexpr auto other_pairs = pair_names("BTC/USDT");
  static constexpr auto columns = column_names("mood");
  LOCKSTEP_FN Real warmup() const { return 0; }
  LOCKSTEP_FN void on_candle(const Context& candle, const Position<Real>&, Orders<Real>& orders) {
    const Candle& leader = candle.other(other_pairs["BTC/USDT"]);
    orders.enter_long(leader.close > leader.open && candle.column(columns["mood"]) > limit);
    orders.exit(leader.close < leader.open);
  }
};
LOCKSTEP_STRATEGY(Mine);
)");
  author.folder.write("mood.csv", "timestamp,mood\n2024-01-01,1\n");
  const Json first = author.json(backtest_of("mine.hpp") +
                                 Words{"--watch", "BTC_USDT-1h.csv", "--columns", "mood.csv"});
  REQUIRE(first["metrics"]["trades"] > 0);
  const Words again{"rerun", author.folder.write("result.json", to_text(first))};
  CHECK(author.json(again)["digest"] == first["digest"]);

  author.folder.write("limit.hpp", "constexpr double limit = 2;");
  CHECK_THAT(author.refusal(again), has("mine.hpp, with the headers that it includes"));
  CHECK(author.run(again + Words{"--allow-changes"}).status == 1);

  for (const char* name : {"mine.hpp", "mood.csv", "BTC_USDT-1h.csv"}) {
    author.folder.write(name, read_file(author.folder / name) + "\n");
    CHECK_THAT(author.refusal(again), has(std::string(name) + " has changed"));
  }
}

TEST_CASE("candles from a pipe are backtested, and cannot be read again") {
  const Saved saved;
  const Outcome piped = run_program(
      {"-c", "cat " + saved.data + " | '" LOCKSTEP_PROGRAM "' backtest --json --data /dev/stdin"},
      "sh");
  const Json result = parse_json(piped.out);
  CHECK(result["digest"] == saved.result["digest"]);
  check_refused(rerun(result), "/dev/stdin was a pipe");
}

TEST_CASE("a manifest cannot make rerun write a file") {
  Saved saved;
  const std::string target = saved.scratch / "written";
  for (const char* key : {"trades", "traces", "report", "out"})
    saved.result["manifest"][key] = target;
  CHECK(rerun(saved.result).status == 0);
  saved.result["manifest"]["pairs"] = {"--trades=" + target};
  check_refused(rerun(saved.result), "has no candles of");
  CHECK(!fs::exists(target));
}

TEST_CASE("rerun names what is wrong with a manifest") {
  const Saved saved;
  const std::vector<std::tuple<std::string, Json, std::string>> cases{
      {"", 3, "format is missing"},
      {"/format", 3, "reads format 1 or 2, not '3'"},
      {"/command", "run", "only backtest and sweep"},
      {"/command", "sweep", "grid is missing"},
      {"/data", Json::array(), "data names no file"},
      {"/data/0/path", saved.scratch / "", "is not there"},
      {"/from", "soon", "from: 'soon' is not a time"},
      {"/terms/cash", -1, "terms: cash cannot be -1"},
      {"/terms/slippage", "low", "terms: slippage: type must be number"},
      {"/instrument/tick", -1, "instrument: tick cannot be -1"},
      {"/pair_list/refresh", nullptr, "must be lengths of time"},
      {"/params/fast", 1e9, "params: fast cannot be"},
      {"/strategy/name", "ema_crass", "did you mean 'ema_cross'"}};
  for (const auto& [place, value, message] : cases) {
    CAPTURE(place);
    Json damaged = saved.result;
    damaged[Json::json_pointer("/manifest" + place)] = value;
    check_refused(rerun(damaged), message);
  }
  check_refused(run_program({"rerun", saved.data}), "is not a whole result");
  check_refused(run_program({"rerun", saved.scratch.write("deep", std::string(100'000, '['))}),
                "is not a whole result");
  check_refused(run_program({"rerun", saved.scratch / "none.json"}), "none.json cannot be read");
}

}  // namespace lockstep::test
