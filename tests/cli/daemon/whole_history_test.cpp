// A daemon against backtests of the whole history, which share none of its warm-up.
#include <csignal>
#include <random>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "daemon/journal/reader.hpp"
#include "support/author.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"

namespace lockstep::test {
namespace {

constexpr const char* long_memory_source = LOCKSTEP_SOURCE "/tests/strategies/long_memory.hpp";

/// The side, the times and the exit reason of each closed trade, and its prices if those are
/// wanted.
Words trade_lines(const std::string& file, bool with_prices) {
  Words lines;
  for (const CsvRow& row : read_csv(file)) {
    if (row.at("exit_reason") == "end_of_data") continue;
    lines.push_back(fmt::format("{} {} {} {}", row.at("entry_time"), row.at("exit_time"),
                                row.at("side"), row.at("exit_reason")));
    if (!with_prices) continue;
    lines.back() += fmt::format(" {:.9g} {:.9g}", std::stod(row.at("entry_price")),
                                std::stod(row.at("exit_price")));
  }
  return lines;
}

/// A paper daemon with default settings, on a venue that has `start` candles of history.
struct LateStarter {
  LateStarter(const std::string& data, Millis start, Millis end, const std::string& strategy,
              const std::string& market_keys = "")
      : exchange({"exchange", "--data", data, "--history", std::to_string(start), "--to",
                  format_time(hour(end)), "--speed", "max", "--listen", "127.0.0.1:0"}) {
    exchange.await("stream_url");
    config =
        scratch.write("bot.toml", fmt::format("api.listen = '127.0.0.1:0'\npaper.fills = 'candle'\n"
                                              "adapt.mode = 'off'\nstrategy = {{{}}}\n{}{}",
                                              strategy, exchange.out(), market_keys));
  }

  Outcome run() const { return run_program({"run", "--config", config, "--exit-when-done"}); }
  Words trades(bool with_prices) const {
    return trade_lines(scratch.write("live.csv", run_program({"trades", "--config", config}).out),
                       with_prices);
  }
  Millis warm_from() const {
    const Epoch epoch = journal().latest_epoch().value();
    return epoch.start - epoch.warmup;
  }
  JournalReader journal() const { return JournalReader(scratch / "state"); }

  Scratch scratch;
  Process exchange;
  std::string config;
};

std::string walk_file(const Scratch& scratch, unsigned seed, int hours) {
  return scratch.write_candles("WALK_USDT-1h.csv", walking_series(seed, hours, {}).candles);
}

std::string long_memory_keys(int kind, int period = 200) {
  return fmt::format("name = '{}', params = {{kind = {}, period = {}}}", long_memory_source, kind,
                     period);
}

}  // namespace

// A daemon starts flat, and so does `backtest --from`: their trades are equal. The unbroken
// backtest may then hold a position, which the daemon does not take up, and the daemon may enter
// while that lasts. From the first trade that both make, all trades are equal in times, side and
// exit reason; their sizes differ, since the two have different cash.
TEST_CASE("a daemon that starts at a random date makes the trades of the whole history") {
  const Scratch scratch;
  const std::string data = walk_file(scratch, 5, 120'000);
  Words strategies{long_memory_source};
  for (const StrategyModule& bundled : bundled_strategies()) strategies.emplace_back(bundled.name);
  std::mt19937 random(17);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the dates are to repeat
  for (const std::string& strategy : strategies) {
    const auto backtest = [&](const Words& flags, bool with_prices) {
      run_for_json(Words{"backtest", "--data", data, "--strategy", strategy, "--trades",
                         scratch / "trades.csv"} +
                   flags);
      return trade_lines(scratch / "trades.csv", with_prices);
    };
    const Words unbroken = backtest({}, false);
    for (int date = 0; date < 2; ++date) {
      const auto start = static_cast<Millis>(80'000 + random() % 10'000);
      CAPTURE(strategy, start);
      // The daemon trades until the unbroken backtest has made fifteen more entries.
      const auto later = std::ranges::lower_bound(unbroken, format_time(hour(start)));
      REQUIRE(unbroken.end() - later > 15);
      const Millis end = parse_time(split(later[15], ' ').front()).value();
      const LateStarter daemon(data, start, (end - hour(0)) / millis_per_hour,
                               fmt::format("name = '{}'", strategy));
      const Outcome outcome = daemon.run();
      REQUIRE(outcome.status == 0);
      CHECK_THAT(outcome.err, !has("too short"));
      CHECK(daemon.warm_from() > hour(0));
      CHECK(daemon.journal().latest_evaluation()["decisions"]["mismatches"] == 0);
      CHECK(daemon.trades(true) ==
            backtest({"--from", format_time(hour(start)), "--to", format_time(end)}, true));

      const Words live = daemon.trades(false);
      const auto first_shared = std::ranges::find_first_of(live, unbroken);
      const auto shared = live.end() - first_shared;
      REQUIRE(shared >= 13);
      const auto its_twin = std::ranges::find(unbroken, *first_shared);
      REQUIRE(unbroken.end() - its_twin >= shared);
      CHECK(Words(first_shared, live.end()) == Words(its_twin, its_twin + shared));
    }
  }
}

TEST_CASE(
    "a strategy that never forgets gets all the history, and the daemon says where that ends") {
  const Scratch scratch;
  const std::string data = walk_file(scratch, 2, 9000);
  const bool is_limited = GENERATE(false, true);
  const LateStarter bot(data, 7000, 9000, long_memory_keys(2),
                        is_limited ? "warmup_limit = 3000" : "");
  const std::string shortfall = is_limited ? "market.warmup_limit allows only 3000 candles"
                                           : "the venue has only 7000 candles";
  Process daemon({"run", "--config", bot.config});
  const std::string url = daemon.url();
  daemon.await("the replay has ended");
  CHECK_THAT(daemon.err(), has(shortfall));
  CHECK_THAT(get_json(url, "/api/v1/status")["warm_up"]["shortfall"], has(shortfall));
  CHECK_THAT(run_program({"status", "--config", bot.config}).out, has(shortfall));
  CHECK(std::max(bot.warm_from(), hour(0)) == hour(is_limited ? 4000 : 0));
  if (is_limited) {
    CHECK_THAT(run_program({"check", "--config", bot.config}).out,
               has(shortfall) && has("up to the 3000 candles a pair"));
  }
}

TEST_CASE("a reload to a slower average loads more history, and one of the costs loads none") {
  const Scratch scratch;
  const std::string data = walk_file(scratch, 3, 20'200);
  const LateStarter bot(data, 20'000, 20'200, long_memory_keys(5, 20));
  Process daemon({"run", "--config", bot.config});
  daemon.await("the replay has ended");
  CHECK(bot.journal().first_candle() == hour(19'000));
  const auto reload = [&](const std::string& part, const std::string& by, const std::string& key) {
    bot.scratch.write("bot.toml", replaced(read_file(bot.config), part, by));
    daemon.send(SIGHUP);
    daemon.await("reloaded: " + key);
    return bot.journal().latest_epoch().value();
  };

  // The weights of an average of 600 fade to nine digits in 6,200 candles.
  const Epoch slower = reload("period = 20}", "period = 600}", "strategy.params.period");
  CHECK((slower.warmup == 8000 * millis_per_hour && slower.shortfall.empty()));
  CHECK(bot.journal().first_candle() == hour(12'200));
  const std::size_t logged = daemon.err().size();
  const Epoch dearer = reload("paper.fills", "account.fee = 0.002\npaper.fills", "account.fee");
  CHECK((dearer.id == slower.id + 1 && dearer.warmup == slower.warmup));
  CHECK_THAT(daemon.err().substr(logged), !has("more history"));
  CHECK_THAT(run_program({"check", "--config", bot.config}).out, has("about 8000 candles a pair"));
}

}  // namespace lockstep::test
