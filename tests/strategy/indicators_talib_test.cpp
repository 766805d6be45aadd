// Tests the indicators against TA-Lib's values, which talib/make_fixtures.py writes.
#include <cmath>
#include <filesystem>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "strategy/talib/panel.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

namespace lockstep::test {
namespace {

constexpr const char* fixtures = LOCKSTEP_SOURCE "/tests/strategy/talib/";

struct Expected {
  double scale = 0;
  std::map<std::size_t, double> by_row;  ///< Starts with the first row that is defined.
};
using ExpectedByName = std::map<std::string, Expected, std::less<>>;

std::map<int, ExpectedByName> read_fixture(const std::string& name) {
  std::map<int, ExpectedByName> by_period;
  std::istringstream lines(read_file(fixtures + name + ".txt"));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    int period = 0;
    std::string indicator;
    words >> period >> indicator;
    Expected& expected = by_period[period][indicator];
    words >> expected.scale;
    for (std::size_t row = 0; words >> row;) words >> expected.by_row[row];
  }
  return by_period;
}

void check_period(const std::vector<Candle>& candles, int period, const ExpectedByName& fixture) {
  OnArena<double, Panel<double>> panel(period);
  std::vector<const Expected*> columns;
  for (std::size_t row = 0; row < candles.size(); ++row) {
    const auto readings = panel(candles[row]);
    for (std::size_t column = 0; column < readings.size(); ++column) {
      const Reading<double>& reading = readings[column];
      if (row == 0) columns.push_back(&fixture.at(reading.name));
      const Expected& expected = *columns[column];
      const std::size_t first = expected.by_row.begin()->first;
      if (is_defined(reading.value) != (row >= first)) {
        FAIL(reading.name << " of " << period << " is " << reading.value << " in row " << row);
      }
      if (const auto sample = expected.by_row.find(row); sample != expected.by_row.end()) {
        CAPTURE(reading.name, period, row, reading.value, sample->second);
        CHECK(std::abs(reading.value - sample->second) <= 1e-9 * expected.scale);
        CHECK(reading.warmup == static_cast<double>(first + 1));
      }
    }
  }
  CHECK(columns.size() == fixture.size());
}

void check_file(const std::filesystem::path& file) {
  const std::vector<Candle> candles =
      load_dataset(std::array{std::filesystem::path(file)}).series.front().candles;
  const auto by_period = read_fixture(file.stem().stem().string());
  REQUIRE(by_period.size() >= 2);
  for (const auto& [period, fixture] : by_period) check_period(candles, period, fixture);
}

}  // namespace

TEST_CASE("indicators agree with TA-Lib on a generated market") {
  check_file(std::string(fixtures) + "market.csv");
}

TEST_CASE("indicators agree with TA-Lib on real candles") {
  const std::string name =
      GENERATE("binance_5m/BTC_USDT-5m", "fx/XAUUSD-1h", "freqtrade_5m/TRX_BTC-5m");
  CAPTURE(name);
  if (const auto file = outside_data("data/market/" + name + ".csv.gz")) check_file(*file);
}

}  // namespace lockstep::test
