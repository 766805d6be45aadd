#include "data/store/store.hpp"

#include <map>
#include <random>
#include <thread>

#include "data/quality.hpp"
#include "data/resample.hpp"
#include "data/store/compression/block.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/markets.hpp"
#include "support/rough.hpp"

namespace lockstep::test {
namespace {

std::size_t add_hours(const Store& store, std::vector<Candle> candles,
                      Duplicates duplicates = Duplicates::refuse) {
  Reading reading{"test", {.duplicates = duplicates}};
  return store.add("here", {"A/B", millis_per_hour, std::move(candles)}, reading);
}

SeriesFile stored_hours(const Store& store) {
  return SeriesFile(store.file_of("here", "A/B", millis_per_hour));
}

std::vector<Candle> flat_hours(Millis first, Millis end, double price) {
  std::vector<Candle> candles;
  for (Millis at = first; at < end; ++at)
    candles.push_back({hour(at), price, price, price, price, static_cast<double>(at)});
  return candles;
}

}  // namespace

TEST_CASE("packing loses no bit") {
  std::vector<Candle> candles = rough_series(3, "A", 2000).candles;
  candles[7].volume = GENERATE(0.0, -0.0, 0.1 + 0.2, 1e300, 5e-324, 9'007'199'254'740'993.0);
  std::vector<Candle> unpacked;
  REQUIRE(BlockUnpacker().unpack(pack_block(candles), candles.size(), unpacked));
  CHECK(unpacked == candles);
  CHECK(std::signbit(unpacked[7].volume) == std::signbit(candles[7].volume));
}

TEST_CASE("the store holds what a map would, through updates anywhere") {
  std::mt19937 random(GENERATE(1, 2, 3));
  const Scratch scratch;
  const Store store(scratch / "store");
  std::map<Millis, Candle> model;
  for (int update = 1; update <= 12; ++update) {
    const auto first = static_cast<Millis>(random() % 70'000);
    const auto candles = flat_hours(
        first, first + 1 + static_cast<Millis>(random() % (update % 3 == 0 ? 30'000 : 50)), update);
    const bool replaces = random() % 2 == 0;
    const std::size_t before = model.size();
    for (const Candle& candle : candles) {
      if (replaces || !model.contains(candle.time)) model[candle.time] = candle;
    }
    REQUIRE(add_hours(store, candles, replaces ? Duplicates::last : Duplicates::first) ==
            model.size() - before);
  }
  CHECK(std::ranges::equal(stored_hours(store).read(), model | std::views::values));
  CHECK(std::ranges::equal(
      stored_hours(store).read({hour(20'000), hour(40'000)}),
      std::ranges::subrange(model.lower_bound(hour(20'000)), model.lower_bound(hour(40'000))) |
          std::views::values));
}

TEST_CASE("a conflict changes nothing, and later candles leave a fingerprint as it was") {
  const Scratch scratch;
  const Store store(scratch / "store");
  add_hours(store, flat_hours(0, 20'000, 1));
  const std::string before = stored_hours(store).fingerprint({0, hour(20'000)});
  CHECK_THROWS_WITH(add_hours(store, flat_hours(19'999, 20'005, 2)), has("--duplicates"));
  CHECK(stored_hours(store).index().count() == 20'000);
  for (Millis at = 20'000; at < 20'010; ++at) add_hours(store, flat_hours(at, at + 1, 1));
  CHECK(stored_hours(store).index().blocks.size() == 2);
  CHECK(stored_hours(store).fingerprint({0, hour(20'000)}) == before);
  add_hours(store, flat_hours(5, 6, 2), Duplicates::last);
  CHECK(stored_hours(store).fingerprint({0, hour(20'000)}) != before);
}

TEST_CASE("writers at once lose none of each other's candles") {
  const Scratch scratch;
  const Store store(scratch / "store");
  {
    std::array<std::jthread, 4> writers;
    Millis first = 0;
    for (std::jthread& writer : writers) {
      writer = std::jthread([&store, first] {
        for (Millis at = first; at < 40; at += 4) add_hours(store, flat_hours(at, at + 1, 1));
      });
      ++first;
    }
  }
  CHECK(stored_hours(store).read() == flat_hours(0, 40, 1));
}

TEST_CASE("a stored file that is damaged anywhere is refused, or reads the same") {
  const Scratch scratch;
  const Store store(scratch / "store");
  const std::vector<Candle> candles = flat_hours(0, 30, 1.25);
  add_hours(store, candles);
  const std::string whole = read_file(store.file_of("here", "A/B", millis_per_hour));
  std::size_t refused = 0;
  for (std::size_t place = 0; place < whole.size(); ++place) {
    CHECK_THROWS_AS(SeriesFile(scratch.write("cut", whole.substr(0, place))).read(), InputError);
    std::string changed = whole;
    changed[place] ^= 1;
    try {
      const bool is_same = SeriesFile(scratch.write("changed", changed)).read() == candles;
      CHECK(is_same);
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > whole.size() * 9 / 10);
  CHECK_THROWS_WITH(SeriesFile(scratch.write("later", "LOCKSTEP CANDLES 2 anything")),
                    has("use a newer Lockstep"));
}

TEST_CASE("a file of the store's format 1 opens whole") {
  SeriesFile file(LOCKSTEP_SOURCE "/tests/released/5723174/store/imported/ABC_USD-1h.candles");
  CHECK(file.index().pair == "ABC/USD");
  CHECK(file.read() == std::vector<Candle>{{hour(0), 2, 4.25, 1, 3.5, 0.30000000000000004},
                                           {hour(1), 3, 5, 2, 4, 0},
                                           {hour(3), 4, 4, 4, 4, 7}});
}

TEST_CASE("what is missing is what has no candle and was not asked for") {
  std::vector<Candle> candles = flat_hours(2, 4, 1);
  candles.push_back(flat_hours(8, 9, 1).front());
  CHECK(uncovered({hour(0), hour(12)}, candles, millis_per_hour,
                  {{hour(4), hour(6)}, {hour(20), hour(30)}}) ==
        std::vector<TimeSpan>{{hour(0), hour(2)}, {hour(6), hour(8)}, {hour(9), hour(12)}});
}

TEST_CASE("resampling keeps only whole candles at the ends") {
  const std::vector<Candle> candles{{hour(1), 9, 9, 9, 9, 1},
                                    {hour(2), 2, 4, 1, 3, 1},
                                    {hour(3), 3, 7, 2, 5, 2},
                                    {hour(7), 6, 6, 5, 5, 4},
                                    {hour(8), 9, 9, 9, 9, 1}};
  Reading reading;
  CHECK(resample(candles, millis_per_hour, 2 * millis_per_hour, reading) ==
        std::vector<Candle>{{hour(2), 2, 7, 1, 5, 3}, {hour(6), 6, 6, 5, 5, 4}});
  CHECK(std::ranges::count(reading.notes, true, &Note::is_warning) == 2);
  CHECK_THROWS_WITH(resample(std::array{Candle{hour(3), 1, 1, 1, 1}}, 2 * millis_per_hour,
                             4 * millis_per_hour, reading),
                    has("lies across"));
}

TEST_CASE("holes and outliers are found, the largest first") {
  std::vector<Candle> candles;
  for (Millis at = 0; at < 1000; ++at) {
    if (at != 10 && (at < 100 || at >= 105)) candles.push_back({hour(at), 100, 101, 100, 100, 1});
  }
  candles[300].high = 130;
  candles[600].low = 50;
  candles[700].high = 115;
  const Quality quality(candles, millis_per_hour);
  CHECK(quality.missing_candles == 6);
  REQUIRE(quality.longest_holes.size() == 2);
  CHECK(quality.longest_holes[0].from == hour(100));
  CHECK(quality.longest_holes[0].to == hour(105));
  REQUIRE(quality.outliers == 2);
  CHECK(quality.largest_outliers[0].time == candles[600].time);
  CHECK(quality.largest_outliers[0].times_usual == about(51));
}

}  // namespace lockstep::test
