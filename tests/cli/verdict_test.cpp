#include <csignal>
#include <list>

#include "base/json.hpp"
#include "base/system/sqlite.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/process.hpp"

namespace lockstep::test {
namespace {

/// A fixture that runs the program with a record of searches of its own.
struct Researcher {
  Scratch scratch;
  Series series = walking_series(1, 6000, {.trend = 0.001});
  Words data{"--data", scratch.write_candles("A_USDT-1h.csv", series.candles)};
  Words environment{"LOCKSTEP_SEARCHES=" + scratch / "searches.db"};
  Words wide{"optimize", "--space", "fast=2:40", "slow=10:200:log", "--trials", "200"};
  Words narrow{"optimize", "--space", "fast=20:22", "slow=100:110", "--trials", "30"};

  Words with_program(const Words& words) const {
    return environment + Words{LOCKSTEP_PROGRAM} + words;
  }
  Outcome run(const Words& words) const { return run_program(with_program(words), "env"); }
  Json json(const Words& words) const {
    const Outcome outcome = run(words + Words{"--json"});
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return parse_json(outcome.out);
  }
};

}  // namespace

TEST_CASE_METHOD(Researcher, "a winner that only rode a rise fails against the benchmark") {
  const std::vector<Candle> rising = walking_series(1, 12'000, {.drift = 0.0003}).candles;
  const std::string study = scratch / "study.db";
  const Json result =
      json({"optimize", "--space", "fast=2:10", "slow=11:60", "--trials", "100", "--fee", "0",
            "--slippage", "0", "--study", study, "--report", scratch / "page.html", "--data",
            scratch.write_candles("UP_USDT-1h.csv", rising)});
  CHECK(result["luck"]["deflated_sharpe"] > 0.99);
  CHECK(result["verdict"]["failed"] == Json{"benchmark"});
  const Json& benchmark = result["benchmark"];
  CHECK(benchmark["buy_and_hold"]["total_return"] == about(rising.back().close / 100 - 1));
  CHECK(benchmark["strategy"]["total_return"] == about(result["best"]["metrics"]["total_return"]));
  const double exposure = benchmark["exposure"];
  CHECK((exposure > 0.5 && exposure < 0.9));
  double held = 1;
  for (std::size_t row = 0; row < rising.size(); row += 24)
    held *= 1 + exposure * (rising[row + 23].close / rising[row].open - 1);
  CHECK(benchmark["same_exposure"]["total_return"] == about(held - 1));
  for (const std::string& shown :
       {run({"study", "show", study}).out, read_file(scratch / "page.html")}) {
    CHECK_THAT(shown, has("The winner fails 1 check: benchmark.") && has("same exposure") &&
                          has("buy and hold"));
  }

  // Remove the keys that a study of format 1 may lack.
  Database(study, Database::Access::write)
      .script(
          "UPDATE notes SET json = json_remove(json, '$.json.benchmark', '$.json.earlier', "
          "'$.json.verdict.failed') WHERE key = 'result'");
  CHECK_THAT(run({"study", "show", study}).out, has("fails 1 check"));
}

TEST_CASE_METHOD(Researcher, "an earlier search counts, whatever became of the file") {
  const double alone = run_for_json(narrow + data)["luck"]["luck_sharpe"];
  const double first = json(wide + data)["luck"]["luck_sharpe"];
  REQUIRE(alone < first / 2);
  std::vector<Candle> edited(series.candles.begin() + 500, series.candles.end());
  edited[7].high += 1;
  const Json second = json(narrow + Words{"--data", scratch.write_candles("B_USD-1h.csv", edited)});
  CHECK(second["earlier"]["searches"] == 1);
  CHECK(second["luck"]["trials"] == 230);
  CHECK(second["luck"]["luck_sharpe"] >= first);
  CHECK(json(Words{"walkforward", "--space", "fast=20:22", "--trials", "3"} +
             data)["earlier"]["trials"] == 230);
}

TEST_CASE_METHOD(Researcher, "a second look at noise fails for the search before it") {
  int approved_alone = 0;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const Words noise{
        "--fee",
        "0",
        "--slippage",
        "0",
        "--data",
        scratch.write_candles("N_USDT-1h.csv", walking_series(seed, 9000, {}).candles)};
    const Json first =
        json(Words{"optimize", "--space", "fast=2:20", "slow=21:100", "--trials", "200"} + noise);
    if (first["verdict"]["approved"] == true) continue;
    const Json& best = first["best"]["params"];
    const int slow = best["slow"];
    const Words again = Words{"optimize",
                              "--sampler",
                              "grid",
                              "--space",
                              "fast=" + best["fast"].dump(),
                              fmt::format("slow={}:{}", slow - 1, slow + 1)} +
                        noise;
    if (run_for_json(again)["verdict"]["approved"] == false) continue;
    ++approved_alone;
    CHECK_THAT(run(again).out, has("not approved") && has("FAIL  earlier_searches"));
  }
  CHECK(approved_alone > 0);
}

TEST_CASE_METHOD(Researcher, "searches of other strategies, candles or times do not count") {
  json(wide + data + Words{"--to", "2024-05-01"});
  const std::string other =
      scratch.write_candles("A_USDT-1h.txt", walking_series(2, 6000, {}).candles);
  for (const Words& words :
       {narrow + data + Words{"--from", "2024-05-01"},
        narrow + data + Words{"--strategy", "ema_roi"}, narrow + Words{"--data", other}}) {
    CHECK(json(words)["earlier"]["searches"] == 0);
  }
}

TEST_CASE_METHOD(Researcher, "an edited copy of a strategy is the same strategy") {
  std::string source = read_file(LOCKSTEP_SOURCE "/strategy/bundled/ema_cross.hpp");
  for (const auto& [from, to] : {std::pair<std::string, std::string>("\"ema_cross\"", "\"mine\""),
                                 {"&Candle::close> fast", "&Candle::high> fast"}}) {
    source.replace(source.find(from), from.size(), to);
  }
  json(wide + data);
  CHECK(json(narrow + data +
             Words{"--backend", "scalar", "--strategy",
                   scratch.write("mine.hpp", source)})["earlier"]["trials"] == 200);
}

TEST_CASE_METHOD(Researcher, "what is repeated, resumed or run again counts once") {
  const Words search{"optimize", "--space", "fast=2:40", "slow=10:200", "--holdout", "0.2"};
  const Words full = search + data + Words{"--trials", "200"};
  const Json unrecorded = run_for_json(full);
  CHECK(unrecorded["earlier"]["recorded"] == false);
  json(search + data + Words{"--trials", "70", "--study", scratch / "study.db"});
  const Words resume{"optimize", "--study", scratch / "study.db", "--resume", "--trials", "200"};
  for (const Words& words : {resume, resume, full + Words{"--backend", "scalar"}}) {
    const Json result = json(words);
    for (const char* key : {"digest", "luck", "benchmark", "verdict"})
      CHECK(result[key] == unrecorded[key]);
  }

  const Words sweep = Words{"sweep", "--grid", "fast=2:21", "slow=30:120:10"} + data;
  const Json swept = json(sweep);
  json(sweep);
  CHECK(json({"rerun", scratch.write("sweep.json", swept.dump())})["rerun"]["same"] == true);
  json(Words{"sweep", "--grid", "fast=30:32"} + data);
  const Json later = json(narrow + data);
  CHECK(later["earlier"]["trials"] == 200 + 200 + 3);
  CHECK(json(resume)["digest"] == unrecorded["digest"]);
  // The seeding study is in the record too, and must be counted only once.
  CHECK(json(narrow + data + Words{"--seed-from", scratch / "study.db"})["luck"]["trials"] ==
        30 + 403 + 30);
}

TEST_CASE_METHOD(Researcher, "a grid is recorded though no random set meets its constraint") {
  json(Words{"optimize", "--sampler", "grid", "--trials", "9", "--space", "stop=0.01:0.05",
             "target=0.01:0.05", "--constraint", "stop + target < 0.020001"} +
       data);
  CHECK(json(narrow + data)["earlier"]["searches"] == 1);
}

TEST_CASE_METHOD(Researcher, "a sweep raises the bar as a search of its sets does") {
  const double searched =
      run_for_json(Words{"optimize", "--sampler", "grid", "--space", "fast=2:21", "slow=30:200:5"} +
                   data)["luck"]["luck_errors"];
  json(Words{"sweep", "--grid", "fast=2:21", "slow=30:200:5"} + data);
  CHECK(std::abs(json(narrow + data)["luck"]["luck_errors"].get<double>() - searched) < 0.2);
}

TEST_CASE_METHOD(Researcher, "each look at a hold-out makes the next one harder to pass") {
  const Words held = Words{"--holdout", "0.2"} + data;
  const auto looks = [&](const Words& words) { return json(words)["earlier"]["holdout_looks"]; };
  CHECK(looks(wide + held) == 0);
  CHECK(looks(narrow + held) == 1);
  CHECK(looks(narrow + data + Words{"--holdout", "0.4"}).get<double>() > 1);
  CHECK_THAT(run(wide + held + Words{"--seed", "2"}).out,
             has("count as 3.0, so it takes a profit and a chance of 84%"));

  const Words flat{
      "--fee",      "0",
      "--slippage", "0",
      "--holdout",  "0.2",
      "--data",     scratch.write_candles("N_USDT-1h.csv", walking_series(5, 6000, {}).candles)};
  const auto passes = [](const Json& result) {
    return result["verdict"]["reasons"].back()["passed"] == true;
  };
  REQUIRE(passes(json(narrow + flat)));
  json(Words{"sweep", "--grid", "fast=2:40", "slow=10:200:10", "--data", flat.back()});
  CHECK_FALSE(passes(json(narrow + flat)));
}

TEST_CASE_METHOD(Researcher, "searches that run at once, or are killed, are all recorded") {
  std::list<Process> running;
  for (int number = 1; number <= 3; ++number) {
    const std::string text = std::to_string(number);
    running.emplace_back(with_program(wide + data + Words{"--seed", text}), "env");
    running.emplace_back(
        with_program(Words{"sweep", "--grid", "fast=2:11", "--set", "slow=5" + text} + data),
        "env");
  }
  for (Process& process : running)
    CHECK((process.wait() == 0 && !has("record").match(process.err())));
  CHECK(json(narrow + data)["earlier"]["trials"] == 3 * 200 + 3 * 10);

  Process killed(with_program(Words{"optimize", "--trials", "1000000000", "--threads", "1"} + data +
                              Words{"--study", scratch / "long.db"}),
                 "env");
  wait_until("the search to be noted", [&] {
    return Database(scratch / "searches.db", Database::Access::read)
               .integer("SELECT count(*) FROM searches") == 6;
  });
  killed.stop(SIGKILL);
  CHECK(json(narrow + data)["earlier"]["trials"] == 1'000'000'630);
}

TEST_CASE_METHOD(Researcher, "a record that cannot be used loses no search, and approves none") {
  const Words good = wide + data + Words{"--constraint", "fast < slow", "--min-trades", "30"};
  REQUIRE(run_for_json(good + Words{"--study", scratch / "study.db"})["verdict"]["approved"] ==
          true);
  for (const std::string& file : {scratch.write("notes.txt", std::string(200, 'x')),
                                  scratch / "study.db", scratch / "notes.txt/searches.db"}) {
    const std::string before = read_file(scratch / "notes.txt") + read_file(scratch / "study.db");
    environment = {"LOCKSTEP_SEARCHES=" + file};
    CHECK(json(good)["verdict"]["failed"] == Json{"earlier_searches"});
    const Outcome swept = run(Words{"sweep", "--grid", "fast=2:5"} + data);
    CHECK(swept.status == 0);
    CHECK_THAT(swept.err, has(file) && has("set LOCKSTEP_SEARCHES"));
    CHECK(read_file(scratch / "notes.txt") + read_file(scratch / "study.db") == before);
  }
}

TEST_CASE_METHOD(Researcher, "the record lies in the user's data folder unless it is moved") {
  environment = {"LOCKSTEP_SEARCHES=", "XDG_DATA_HOME=", "HOME=" + scratch / "home"};
  CHECK_THAT(run(narrow + data).out, has(scratch / "home/.local/share/lockstep/searches.db"));
  CHECK(std::filesystem::exists(scratch / "home/.local/share/lockstep/searches.db"));
  environment[1] += scratch / "data";
  json(narrow + data);
  CHECK(std::filesystem::exists(scratch / "data/lockstep/searches.db"));
}

}  // namespace lockstep::test
