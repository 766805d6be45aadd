#include "exchange/data/candle_csv.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "exchange/data/candle_check.hpp"
#include "exchange/data/csv_header.hpp"
#include "exchange/data/line_reader.hpp"
#include "exchange/data/number_style.hpp"

namespace lockstep {
namespace {

constexpr std::array price_names{"open", "high", "low", "close"};

std::optional<CsvHeader> as_header(std::string_view line) {
  for (const char separator : csv_separators) {
    CsvHeader header(line, separator);
    const auto is_there = [&](const char* name) { return header.find(name).has_value(); };
    if (std::ranges::count_if(price_names, is_there) >= 2) return header;
  }
  return std::nullopt;
}

class RowParser {
 public:
  explicit RowParser(const CsvHeader& header)
      : header_(header),
        prices_{header.require({"open"}), header.require({"high"}), header.require({"low"}),
                header.require({"close"})},
        volume_(header.find("volume") ? header.find("volume") : header.find("vol")),
        time_(header) {}

  /// Nothing for an empty row.
  std::optional<Candle> parse(std::string_view line) {
    if (!header_.split(line, cells_)) return std::nullopt;
    const auto price = [&](std::size_t index) {
      return number(prices_.at(index), price_names.at(index));
    };
    const Candle candle{time_.read(cells_), price(0), price(1),
                        price(2),           price(3), volume_ ? number(*volume_, "volume") : 0};
    if (const auto fault = candle_fault(candle)) {
      throw InputError("{}; correct or remove the row", *fault);
    }
    return candle;
  }

 private:
  double number(std::size_t column, std::string_view name) {
    try {
      return numbers_.read(cells_[column]);
    } catch (const InputError& error) {
      throw InputError("{} {}", name, error.what());
    }
  }

  CsvHeader header_;
  std::array<std::size_t, 4> prices_;
  std::optional<std::size_t> volume_;
  TimeColumn time_;
  Cells cells_;
  NumberStyle numbers_;
};

/// Takes rows oldest first or newest first, and a row said twice as said once.
void append_in_order(std::vector<Candle>& candles, const Candle& candle) {
  if (!candles.empty() && candle.time == candles.back().time) {
    if (candle == candles.back()) return;
    throw InputError("{} comes twice, with different values; remove the wrong row",
                     format_time(candle.time));
  }
  if (candles.size() >= 2 &&
      (candle.time > candles.back().time) != (candles[1].time > candles[0].time)) {
    throw InputError("{} is out of order after {}; sort the rows by time", format_time(candle.time),
                     format_time(candles.back().time));
  }
  candles.push_back(candle);
}

}  // namespace

std::vector<Candle> read_candle_csv(const std::filesystem::path& path, const OnBytes& on_bytes) {
  constexpr std::size_t lines_between_reports = 4096;
  LineReader reader(path);
  std::optional<RowParser> parser;
  std::vector<Candle> candles;
  while (const auto line = reader.next()) {
    if (on_bytes && reader.line_number() % lines_between_reports == 0) on_bytes(reader.position());
    try {
      if (parser) {
        if (const auto candle = parser->parse(*line)) append_in_order(candles, *candle);
      } else if (const auto header = as_header(*line)) {
        parser.emplace(*header);
      } else if (reader.line_number() > most_title_lines) {
        break;
      }
    } catch (const InputError& error) {
      throw InputError("{}:{}: {}", path.string(), reader.line_number(), error.what());
    }
  }
  if (!parser) {
    throw InputError(
        "{}:1: there is no header; start the file with timestamp,open,high,low,close,volume",
        path.string());
  }
  if (candles.empty()) {
    throw InputError("{}:{}: there are no candles; add rows under the header", path.string(),
                     reader.line_number());
  }
  if (candles.front().time > candles.back().time) std::ranges::reverse(candles);
  return candles;
}

}  // namespace lockstep
