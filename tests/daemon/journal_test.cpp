#include "daemon/epochs/epochs.hpp"
#include "daemon/journal/schema.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/trader_harness.hpp"

namespace lockstep::test {

TEST_CASE("a state folder takes one writer at a time") {
  const Scratch scratch;
  {
    const Journal first(scratch / "state");
    CHECK_THROWS_WITH(Journal(scratch / "state"), has("another daemon"));
  }
  CHECK_NOTHROW(Journal(scratch / "state"));
}

TEST_CASE(
    "a journal that is newer, foreign or of a format that was never released is refused and left "
    "alone") {
  const Scratch scratch;
  const std::string folder = scratch / "state";
  {
    const Journal created(folder);
  }
  const auto [change, message] =
      GENERATE(std::pair("PRAGMA user_version = 99", "newer Lockstep"),
               std::pair("PRAGMA user_version = 1", "has format 1, which no release wrote"),
               std::pair("PRAGMA application_id = 0", "not a Lockstep"));
  Database(journal_file(folder), Database::Access::write).script(change);
  const std::string before = read_file(journal_file(folder));
  CHECK_THROWS_WITH(Journal(folder), has(message));
  CHECK_THROWS_WITH(JournalReader::open_if_present(folder), has(message));
  CHECK(read_file(journal_file(folder)) == before);
}

TEST_CASE("a commit that fails leaves none of its records") {
  const Scratch scratch;
  Journal journal(scratch / "state");
  const Settings settings = settings_of({{{"A"}}, {}, ema_cross(2, 3)}, PaperFills::candle);
  const std::vector<Record> records{Notice{"kind", "'); DROP TABLE notices; --"},
                                    TradeClosed{99, {}}};
  CHECK_THROWS_WITH(journal.commit(records, settings, {}, Journal::Durability::synced),
                    has("FOREIGN KEY"));
  journal.commit(std::span(records).first(1), settings, {}, Journal::Durability::written);
  CHECK(JournalReader(scratch / "state").database().integer("SELECT count(*) FROM notices") == 1);
}

TEST_CASE("changes that would falsify the journal are refused") {
  Series held{"A/USDT"};
  for (const double price : {30, 20, 10, 100, 100}) {
    held.candles.push_back({hour(std::ssize(held.candles)), price, price, price, price});
  }
  const Scenario scenario{{held, {"B/USDT"}}, {}, ema_cross(2, 3)};
  Settings settings = settings_of(scenario, PaperFills::candle);
  const Scratch scratch;
  TraderHarness harness(scratch / "state", settings);
  harness.play(bars_of(scenario.market()));

  const auto check = [&](const std::vector<std::string>& pairs, Millis hours, double cash) {
    check_continuity(
        harness.reader(),
        {.venue = {.timeframe = hours * millis_per_hour}, .pairs = pairs, .terms = {.cash = cash}});
  };
  CHECK_NOTHROW(check({"C/USDT", "A/USDT"}, 1, 10'000));
  const Config without = with_held_pairs(
      {.state = scratch / "state", .pairs = {"B/USDT"}, .strategy = settings.strategy});
  CHECK(without.pairs == std::vector<std::string>{"B/USDT", "A/USDT"});
  CHECK_THROWS_WITH(check({"A/USDT"}, 4, 10'000), has("timeframe 1h, not 4h"));
  CHECK_THROWS_WITH(check({"A/USDT"}, 1, 500), has("more than the 5000 that is free"));
  CHECK_THROWS_WITH(check({"A/EUR"}, 1, 10'000), has("currency USDT, not EUR"));

  CHECK_FALSE(plan_epoch(harness.reader(), settings, hour(99), 10).has_value());
  settings.market = "another";
  CHECK_THROWS_WITH(plan_epoch(harness.reader(), settings, hour(99), 10), has("market test"));
}

}  // namespace lockstep::test
