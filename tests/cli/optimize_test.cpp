#include <csignal>

#include "base/json.hpp"
#include "base/system/sqlite.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"
#include "support/servers/browser.hpp"

namespace lockstep::test {
namespace {

struct Searching {
  Scratch scratch;
  Series series = walking_series(1, 6000, {.trend = 0.001});
  Words data{"--data", scratch.write_candles("A_USDT-1h.csv", series.candles)};
  std::string study = scratch / "study.db";
  Words command = Words{"optimize", "--space", "fast=2:40", "slow=10:200:log", "stop=0:0.1"} + data;
  Words kept = command + Words{"--study", study};

  std::int64_t stored() const {
    try {
      return Database(study, Database::Access::read)
          .integer("SELECT count(*) FROM trials")
          .value_or(0);
    } catch (const std::runtime_error&) {
      return 0;
    }
  }
  static void refused(const Words& words, const std::string& cause, int status = 2) {
    const Outcome outcome = run_program(words);
    CHECK((outcome.status == status && outcome.out.empty()));
    CHECK_THAT(outcome.err, has(cause));
  }
};

}  // namespace

TEST_CASE_METHOD(Searching, "a study's winner is a sweep's, and its backtest has its figures") {
  const Json found = run_for_json(Words{"optimize", "--sampler", "grid", "--space", "fast=2:20",
                                        "slow=30:90:10", "--study", study} +
                                  data);
  const Json swept = run_for_json(
      Words{"sweep", "--objective", "sharpe", "--grid", "fast=2:20", "slow=30:90:10"} + data);
  CHECK(found["trials"] == 19 * 7);
  CHECK(found["best"]["params"] == swept["best"]["params"]);
  REQUIRE(run_program({"study", "best", study, "--out", scratch / "best.json"}).status == 0);
  CHECK(run_for_json(Words{"backtest", "--params", scratch / "best.json"} + data)["metrics"] ==
        found["best"]["metrics"]);
  CHECK(run_for_json({"study", "show", study}) == found);
}

TEST_CASE_METHOD(Searching, "a study has one digest, however it is run, stopped or extended") {
  const Words searches =
      GENERATE(Words{"--sampler", "sobol"},
               Words{"--search", "de:worst(sharpe)", "nsga2:return,max_drawdown", "random:calmar",
                     "--folds", "2", "--narrow", "--patience", "9"});
  run_for_json(kept + searches + Words{"--trials", "333", "--backend", "scalar"});
  const Words resume{"optimize", "--study", study, "--resume", "--threads", "1"};
  for (const int signal : {SIGKILL, SIGINT, SIGKILL}) {
    const std::int64_t before = stored();
    // No machine gets through so many before it is stopped.
    Process running(resume + Words{"--trials", "100000000"});
    wait_until("more trials", [&] { return stored() > before; });
    if (before == 333) refused(resume, "another search is writing");
    CHECK(running.stop(signal) == (signal == SIGINT ? 1 : 128 + signal));
    if (signal == SIGINT) CHECK_THAT(running.err(), has("--resume"));
  }
  CHECK(run_for_json({"study", "show", study})["verdict"].is_null());
  const std::int64_t total = stored() + 20'001;
  const Words to_total{"--trials", std::to_string(total)};
  const Json unbroken = run_for_json(command + searches + to_total);
  CHECK(unbroken["trials"] == total);
  const Json resumed = run_for_json(kept + Words{"--resume"} + to_total);
  for (const char* key : {"digest", "trials", "best", "searches", "luck"})
    CHECK(resumed[key] == unbroken[key]);
  // The study remembers the latest number of trials that was asked for.
  CHECK(run_for_json(kept + Words{"--resume"})["digest"] == unbroken["digest"]);
}

TEST_CASE_METHOD(Searching, "a study refuses by name whatever has changed, and loses nothing") {
  const Json first = run_for_json(kept + Words{"--trials", "100", "--seed", "5"});
  const Words resume = kept + Words{"--resume"};
  refused(kept, "add --resume");
  for (const auto& [change, name] :
       std::map<Words, std::string>{{{"--fee", "0.002"}, "terms maker_fee was 0.001, and is 0.002"},
                                    {{"--seed", "6"}, "seed was 5"},
                                    {{"--set", "target=0.1"}, "params target"},
                                    {{"--strategy", "ema_roi"}, "strategy name"},
                                    {{"--to", "2024-06-01"}, "to was null"},
                                    {{"--holdout", "0.1"}, "holdout was"},
                                    {{"--objective", "calmar"}, "searches was"},
                                    {{"--space", "target"}, "space was"},
                                    {{"--min-trades", "5"}, "constraints was"},
                                    {{"--trials", "99"}, "has 100 already"}}) {
    refused(resume + change, name);
  }
  refused({"optimize", "--study", study, "--resume", "--fee", "0"}, "leave out --fee");
  refused(resume + Words{"--out", study}, "study.db");
  CHECK(run_for_json(resume)["digest"] == first["digest"]);

  SECTION("data") {
    series.candles[9].volume += 1;
    scratch.write_candles("A_USDT-1h.csv", series.candles);
    refused(resume, "data A_USDT-1h.csv has changed");
    refused({"optimize", "--study", study, "--resume"}, "A_USDT-1h.csv has changed");
  }
  SECTION("code") {
    Database(study, Database::Access::write).script("UPDATE trials SET fees = fees + 1");
    refused(resume, "the strategy's code or Lockstep's rules have changed");
  }
  SECTION("format") {
    Database(study, Database::Access::write).script("PRAGMA user_version = 2");
    refused({"study", "list", study}, "format 2");
  }
}

TEST_CASE_METHOD(Searching, "a file that is no study is left as it is") {
  const std::string notes = scratch.write("notes.txt", std::string(200, 'x'));
  refused(command + Words{"--study", notes, "--resume"}, "cannot be opened as a study");
  CHECK(read_file(notes) == std::string(200, 'x'));
  Database(study, Database::Access::write)
      .script("PRAGMA journal_mode = WAL; CREATE TABLE other (a)");
  const std::string before = read_file(study);
  refused(kept + Words{"--resume"}, "is not a study");
  CHECK(read_file(study) == before);
  refused({"study", "show", scratch / "none.db"}, "cannot read");
  refused(command + Words{"--constraint", "fast > 99", "--study", scratch / "none.db"},
          "meets the constraints");
  CHECK_FALSE(std::filesystem::exists(scratch / "none.db"));
  refused(command + Words{"--min-trades", "9999", "--trials", "50"},
          "it breaks trades >= 9999 (50)", 1);
  refused(Words{"walkforward", "--min-trades", "9999", "--trials", "8"} + data, "it breaks trades",
          1);
  refused(command + Words{"--out", study}, "another database");
  CHECK(read_file(study) == before);
}

TEST_CASE_METHOD(Searching, "the search never sees its hold-out, and nor does one that it seeds") {
  const Words flags{"--sampler", "de", "--trials", "500", "--holdout", "2024-07-01"};
  const Json found = run_for_json(kept + flags + Words{"--out", scratch / "best.json"});
  const Words backtest = Words{"backtest", "--params", scratch / "best.json"} + data;
  CHECK(run_for_json(backtest + Words{"--to", "2024-07-01"})["metrics"] ==
        found["best"]["metrics"]);
  CHECK(run_for_json(backtest + Words{"--from", "2024-07-01"})["metrics"] ==
        found["holdout"]["metrics"]);
  CHECK(run_for_json(command + Words{"--sampler", "de", "--trials", "500", "--to",
                                     "2024-07-01"})["digest"] == found["digest"]);

  const Words seeded = command + Words{"--seed-from", study, "--trials", "8", "--holdout"};
  const Json heir = run_for_json(seeded + Words{"2024-07-01"});
  CHECK(heir["best"]["params"] == found["best"]["params"]);
  CHECK(heir["luck"]["trials"] == 508);
  refused(seeded + Words{"2024-06-01"}, "would not be unseen");
  const std::string second = scratch / "second.db";
  run_for_json(command + Words{"--seed-from", study, "--trials", "8", "--to", "2024-06-01",
                               "--study", second});
  refused(command + Words{"--seed-from", second, "--holdout", "2024-06-01"}, "would not be unseen");
}

TEST_CASE_METHOD(Searching, "neither refining a winner nor a constraint lowers the bar of luck") {
  const auto bar = [](const Words& words) {
    return run_for_json(words)["luck"]["luck_sharpe"].get<double>();
  };
  const double wide = bar(kept + Words{"--trials", "256"});
  CHECK(wide > 1);
  CHECK(bar(command + Words{"--trials", "256", "--constraint", "sharpe > 3"}) == wide);
  const Words narrow =
      Words{"optimize", "--space", "fast=20:22", "slow=100:110", "--trials", "32"} + data;
  CHECK(bar(narrow) < wide / 2);
  CHECK(bar(narrow + Words{"--seed-from", study}) == about(wide));
}

TEST_CASE_METHOD(Searching, "a set that is tried again is counted and listed once") {
  CHECK(run_for_json(Words{"optimize", "--space", "fast=5:8", "--trials", "100", "--study", study} +
                     data)["luck"]["trials"] == 4);
  CHECK(run_for_json({"study", "list", study})["list"].size() == 4);
}

TEST_CASE_METHOD(Searching, "trials are listed, filtered, ranked and exported") {
  const Json found =
      run_for_json(kept + Words{"--search", "sobol:sharpe", "de:0 - fees", "--trials", "256",
                                "--min-trades", "20", "--constraint", "fast < slow"});
  CHECK(found["searches"][1]["trials"] == 128);
  CHECK(found["searches"][0]["holdout"]["percentile"] >
        found["searches"][1]["holdout"]["percentile"]);
  CHECK(run_for_json({"study", "best", study, "--search", "2"})["trial"] ==
        found["searches"][1]["best"]["trial"]);
  REQUIRE(run_program({"study", "export", study, "--out", scratch / "all.csv"}).status == 0);
  const auto rows = read_csv(scratch / "all.csv");
  REQUIRE(rows.size() == 256);
  std::multimap<double, std::string> by_drawdown;
  std::size_t failed = 0;
  for (const CsvRow& row : rows) {
    const auto number = [&](const char* column) { return std::stod(row.at(column)); };
    CHECK(number("fast") < number("slow"));
    CHECK(row.at("failure") == (number("trades") < 20 ? "it breaks trades >= 20" : ""));
    failed += number("trades") < 20 ? 1 : 0;
    if (number("trades") >= 20 && number("fast") > 9 && row.at("search") == "1")
      by_drawdown.emplace(number("max_drawdown"), row.at("trial"));
  }
  CHECK((failed > 0 && found["failed"] == failed));
  CHECK(run_for_json({"study", "list", study, "--failed", "--limit", "999"})["list"].size() ==
        failed);
  const Json listed = run_for_json({"study", "list", study, "--where", "fast > 9", "--rank",
                                    "max_drawdown", "--search", "1", "--limit", "3"})["list"];
  REQUIRE(listed.size() == 3);
  auto expected = by_drawdown.begin();
  for (const Json& trial : listed) CHECK(trial["trial"].dump() == (expected++)->second);
  refused({"study", "list", study, "--where", "1; DROP TABLE trials"}, "cannot be read");
}

TEST_CASE_METHOD(
    Searching,
    "walkforward and montecarlo have one digest on every back end, and write their files") {
  const auto [words, lines] = GENERATE(table<Words, std::size_t>(
      {{{"walkforward", "--trials", "64", "--kfold", "3", "--space", "fast=2:20"}, 6000},
       {{"montecarlo", "--paths", "41", "--ruin", "0.1"}, 41}}));
  const Json result =
      run_for_json(words + data + Words{"--backend", "scalar", "--out", scratch / "out.csv"});
  CHECK(run_for_json(words + data + Words{"--backend", "simd", "--threads", "3"})["digest"] ==
        result["digest"]);
  const auto rows = read_csv(scratch / "out.csv");
  REQUIRE(rows.size() == lines);
  if (words.front() == "walkforward") {
    CHECK(result["metrics"]["final_equity"] == about(std::stod(rows.back().at("equity"))));
    return;
  }
  CHECK(run_for_json(words + data + Words{"--seed", "2"})["digest"] != result["digest"]);
  std::vector<double> falls;
  falls.reserve(rows.size());
  for (const CsvRow& row : rows) falls.push_back(std::stod(row.at("max_drawdown")));
  std::ranges::sort(falls);
  CHECK(result["percentiles"]["95"]["max_drawdown"] == about(falls[38]));
  CHECK(result["risk_of_ruin"] ==
        about(static_cast<double>(falls.end() - std::ranges::lower_bound(falls, 0.1)) / 41));
}

TEST_CASE_METHOD(Searching, "a browser shows a study's verdict and its five kinds of chart") {
  if (!has_browser()) return;
  const std::string name = "<img src=x onerror=alert(1)>";
  run_for_json({"optimize", "--data", scratch.write_candles(name + ".csv", series.candles),
                "--space", "fast=2:40", "slow=41:200", "stop=0:0.1", "--trials", "300", "--holdout",
                "0.2", "--objective", "sharpe * (fast<slow)", "--report", scratch / "page.html"});
  const Json seen = seen_in_browser(read_file(scratch / "page.html"), R"(
    const all = (what) => [...document.querySelectorAll(what)];
    const drawn = (what) => all(what).filter((shape) => shape.getBoundingClientRect().height > 1).length;
    const probe = document.createElement('script');
    probe.id = 'probe';
    probe.type = 'application/json';
    probe.textContent = JSON.stringify({
      titles: all('h2').map((title) => title.textContent), maps: drawn('.heat'), cells: drawn('.heat rect'),
      dots: drawn('.dot'), curves: drawn('polyline'), images: all('img').length,
      facts: all('#facts')[0].textContent}).replaceAll('<', '\\u003c');
    document.body.append(probe);)");
  CHECK_THAT(seen["titles"][0].get<std::string>(), has("Verdict"));
  CHECK((seen["maps"] == 3 && seen["cells"] > 150 && seen["dots"] == 300));
  CHECK(seen["curves"] == 2 + 2 + 4);
  CHECK(seen["images"] == 0);
  CHECK_THAT(seen["facts"].get<std::string>(), has(name) && has("(fast<slow)"));
}

}  // namespace lockstep::test
