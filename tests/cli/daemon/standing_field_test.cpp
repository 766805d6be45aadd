// The standing field of a real daemon, on the simulator's clock.
#include <csignal>

#include <fmt/core.h>

#include "backtest/api.hpp"
#include "base/json.hpp"
#include "exchange/transport/http_client.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"
#include "support/paper.hpp"

namespace lockstep::test {
namespace {

Json await_field(const std::string& url, const std::function<bool(const Json&)>& condition) {
  Json field;
  wait_until("the field", [&] {
    field = get_json(url, "/api/v1/status")["field"];
    return condition(field);
  });
  field.erase("seconds");
  return field;
}

/// Sweeps the sets of a sweep's CSV on candle files, with no part of the daemon.
std::string digest_on_files(const std::string& csv, const Words& data, Millis from, Millis to) {
  // NOLINTBEGIN(misc-const-correctness): both are changed below
  ExperimentRequest request;
  BatchRequest batch{.names = {"fast", "slow", "stop", "target"}};
  // NOLINTEND(misc-const-correctness)
  for (const CsvRow& row : read_csv(csv)) {
    ++batch.count;
    for (const std::string& name : batch.names) batch.values.push_back(std::stod(row.at(name)));
  }
  request.data.files.assign(data.begin() + 1, data.end());
  request.data.from = from;
  request.data.to = to;
  return Backtester(request).evaluate(batch).report.digest;
}

}  // namespace

TEST_CASE("a daemon's field equals a sweep, after corrected candles, a crash and a reload") {
  const Scratch scratch;
  const Words data = generated_data(scratch, 1200);
  const std::string state = scratch / "state";
  const std::string keys = "[field]\nsets = 200\nspace = ['fast=2:30', 'slow=31:200']\n";
  const auto exchange_for = [&](const Words& part) {
    return Words{"exchange", "--speed", "max", "--listen", "127.0.0.1:0"} + data + part;
  };
  const auto check_field = [&](Process& daemon, Millis end, int fast) {
    daemon.await("the replay has ended");
    const std::string url = daemon.url();
    await_field(url, [&](const Json& field) {
      return field["through"] == format_time(end - millis_per_hour) &&
             field["live"]["params"]["fast"] == fast;
    });
    const Json swept = run_for_json({"sweep", "--field", state, "--out", scratch / "sets.csv"});
    CHECK(swept["digest"] == digest_on_files(scratch / "sets.csv", data, hour(300), end));
    // The last corrections may still be on their way into the field.
    Json field = await_field(url, [&](const Json& now) {
      return now["state"] == "current" && now["digest"] == swept["digest"];
    });
    CHECK((field["sets"] == 200 && field["since"] == format_time(hour(300))));
    for (const char* key : {"rank", "live", "best"}) CHECK(field[key] == swept[key]);
    return field;
  };

  Process first_exchange(
      exchange_for({"--history", "300", "--to", format_time(hour(900)), "--fault", "revise=70"}));
  const std::string config = configure(scratch, first_exchange, keys);
  Process first({"run", "--config", config});
  const Json before = check_field(first, hour(900), 20);
  CHECK(get_json(first.url(), "/api/v1/status")["revised_candles"] > 0);
  first.stop(SIGKILL);

  Process again({"run", "--config", config});
  CHECK(await_field(again.url(), [](const Json& now) { return now["state"] == "current"; }) ==
        before);
  again.stop(SIGKILL);

  Process exchange(exchange_for({"--history", "900"}));
  Process daemon({"run", "--config", configure(scratch, exchange, keys)});
  check_field(daemon, hour(1200), 20);
  CHECK(run_for_json({"sweep", "--field", state, "--to", format_time(hour(900))})["digest"] ==
        before["digest"]);
  scratch.write("bot.toml", replaced(read_file(config), "fast = 20", "fast = 9"));
  daemon.send(SIGHUP);
  const Json field = check_field(daemon, hour(1200), 9);
  CHECK_THAT(run_program({"status", "--config", config}).out,
             has(fmt::format("rank {} of 200 since", to_text(field["rank"]))) && has("hindsight"));
  CHECK_THAT(fetch(Url::parse(daemon.url(), "http"), "/metrics").body,
             has(fmt::format("field_rank{{period=\"whole\"}} {}\n", to_text(field["rank"]))));
  CHECK_THAT(run_program({"sweep", "--field", state, "--fee", "0"}).err, has("leave out --fee"));
  CHECK_THAT(run_program({"sweep", "--grid", "p=1:3", "--field", state}).err,
             has("leave out --grid"));

  // This is what a run leaves that has found the field too slow, and a GPU slower still.
  scratch.write("state/field.json",
                R"({"speed": {"epoch": 2, "budget": 0.5, "sets": 70, "gpu_is_faster": false}})");
  scratch.write("bot.toml", read_file(config) + "budget = 0.5\n");
  daemon.send(SIGHUP);
  const Json shrunk = await_field(daemon.url(), [](const Json& now) { return now["sets"] == 70; });
  CHECK_THAT(shrunk["notes"][0], has("70 sets in place of 200, to stay within field.budget"));
  CHECK(shrunk["backend"]["fallback_reason"] == "the GPU was measured to be slower");
  CHECK(parse_json(read_file(scratch / "state/field.json"))["speed"]["gpu_is_faster"] == false);

  scratch.write("bot.toml", replaced(read_file(config), "sets = 200", "sets = 0"));
  daemon.send(SIGHUP);
  CHECK(await_field(daemon.url(), [](const Json& now) {
          return now["state"] == "off";
        })["reason"] == "field.sets is 0");
  const Outcome refused = run_program({"sweep", "--field", state});
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has("has no standing field"));
}

TEST_CASE("a set that crashes or hangs stops the field alone, and is named") {
  // These are the volumes at which fragile.hpp crashes and sleeps, if its period is over 10.
  const auto [volume, backend, cause] = GENERATE(table<double, std::string, std::string>(
      {{2, "auto", "crashed"}, {9, "scalar", "did not return"}}));
  const Scratch scratch;
  std::vector<Candle> candles(40, {0, 100, 100, 100, 100, volume});
  for (int row = 0; row < std::ssize(candles); ++row) candles[row].time = hour(row);
  Process exchange({"exchange", "--speed", "max", "--listen", "127.0.0.1:0", "--history", "10",
                    "--data", scratch.write_candles("A_USDT-1h.csv", candles)});
  exchange.await("stream_url");
  const std::string config = scratch.write(
      "bot.toml",
      fmt::format("api.listen = '127.0.0.1:0'\npaper.fills = 'candle'\n"
                  "evaluation = {{backend = '{}', threads = 1}}\n"
                  "strategy = {{name = '{}', params = {{period = 5}}}}\n"
                  "field.space = ['period=2,3,4,50']\n{}",
                  backend, LOCKSTEP_SOURCE "/tests/strategies/fragile.hpp", exchange.out()));
  Process daemon({"run", "--config", config});
  daemon.await("the replay has ended");
  const Json field =
      await_field(daemon.url(), [](const Json& now) { return now["state"] == "failed"; });
  CHECK_THAT(field["reason"], has("fragile with period=50 " + cause) && has("field.space"));
  const Json status = get_json(daemon.url(), "/api/v1/status");
  CHECK((status["candles"] == 30 && status["faults"].empty() && status["alerts"].empty()));
  CHECK(status["agreement"]["level"] == "agree");

  scratch.write("bot.toml", replaced(read_file(config), "4,50", "4"));
  daemon.send(SIGHUP);
  CHECK(await_field(daemon.url(),
                    [](const Json& now) { return now["state"] == "current"; })["sets"] == 4);
}

}  // namespace lockstep::test
