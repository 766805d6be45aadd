#include "exchange/data/candle_csv.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "exchange/data/candle_check.hpp"
#include "exchange/data/line_reader.hpp"
#include "exchange/data/number_style.hpp"

namespace lockstep {
namespace {

using Cells = std::vector<std::string_view>;

/// No cell that matters holds a quote, so quotes only hide separators and are then dropped.
void split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  bool in_quotes = false;
  std::size_t start = 0;
  for (std::size_t index = 0; index <= line.size(); ++index) {
    if (index < line.size()) {
      if (line[index] == '"') in_quotes = !in_quotes;
      if (line[index] != separator || in_quotes) continue;
    }
    std::string_view cell = trim(line.substr(start, index - start));
    if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"')) {
      cell = trim(cell.substr(1, cell.size() - 2));
    }
    cells.push_back(cell);
    start = index + 1;
  }
}

struct Layout {
  char separator;
  std::size_t width;  ///< Cells up to the last that has a name.
  std::size_t time;
  std::optional<std::size_t> time_of_day;  ///< Where `time` is the date alone.
  std::array<std::size_t, 4> prices;
  std::optional<std::size_t> volume;
};

constexpr std::array price_names{"open", "high", "low", "close"};

class Header {
 public:
  Header(std::string_view line, char separator) : separator_(separator) {
    Cells cells;
    split_cells(line, separator, cells);
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    for (const std::string_view cell : cells) {
      std::string name = lower_case(cell);
      std::erase_if(name, [](char letter) { return letter == '<' || letter == '>'; });
      std::ranges::replace(name, ' ', '_');
      names_.push_back(std::move(name));
    }
  }

  bool names_prices() const {
    return std::ranges::count_if(price_names, [&](auto name) { return find(name).has_value(); }) >=
           2;
  }

  Layout layout() const {
    Layout layout{.separator = separator_, .width = names_.size(), .volume = find("volume")};
    if (!layout.volume) layout.volume = find("vol");
    for (std::size_t index = 0; index < price_names.size(); ++index) {
      layout.prices.at(index) = require({price_names.at(index)});
    }
    layout.time = require({"timestamp", "open_time", "datetime", "date", "time"});
    if (names_[layout.time] == "date") layout.time_of_day = find("time");
    return layout;
  }

 private:
  std::optional<std::size_t> find(std::string_view name) const {
    if (std::ranges::count(names_, name) > 1) {
      throw InputError("the header has two columns named {}; rename one", name);
    }
    const auto found = std::ranges::find(names_, name);
    return found == names_.end() ? std::nullopt : std::optional(found - names_.begin());
  }

  std::size_t require(const std::vector<std::string>& spellings) const {
    for (const std::string& name : spellings) {
      if (const auto column = find(name)) return *column;
    }
    throw InputError("the header lacks a column; name one {}", join(spellings, " or "));
  }

  char separator_;
  std::vector<std::string> names_;
};

std::optional<Layout> as_header(std::string_view line) {
  for (const char separator : {',', ';', '\t', '|'}) {
    const Header header(line, separator);
    if (header.names_prices()) return header.layout();
  }
  return std::nullopt;
}

class RowParser {
 public:
  explicit RowParser(const Layout& layout) : layout_(layout) {}

  /// Nothing for an empty row.
  std::optional<Candle> parse(std::string_view line) {
    split_cells(line, layout_.separator, cells_);
    const std::size_t written = cells_.size();
    while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
    if (cells_.empty()) return std::nullopt;
    if (written < layout_.width || cells_.size() > layout_.width) {
      throw InputError("the row has {} cells and the header {}; correct or remove the row", written,
                       layout_.width);
    }
    cells_.resize(layout_.width);

    const auto price = [&](std::size_t index) {
      return number(layout_.prices.at(index), price_names.at(index));
    };
    const Candle candle{time(),   price(0), price(1),
                        price(2), price(3), layout_.volume ? number(*layout_.volume, "volume") : 0};
    if (const auto fault = candle_fault(candle)) {
      throw InputError("{}; correct or remove the row", *fault);
    }
    return candle;
  }

 private:
  Millis time() const {
    std::string_view text = cells_[layout_.time];
    std::string joined;
    if (layout_.time_of_day)
      text = joined = fmt::format("{} {}", text, cells_[*layout_.time_of_day]);
    if (const auto time = parse_time(text)) return *time;
    throw InputError(
        "{} is not a time; write it as 2024-01-31T12:00:00Z, or as seconds or milliseconds since "
        "1970",
        excerpt(text));
  }

  double number(std::size_t column, std::string_view name) {
    try {
      return numbers_.read(cells_[column]);
    } catch (const InputError& error) {
      throw InputError("{} {}", name, error.what());
    }
  }

  Layout layout_;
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
  constexpr std::size_t most_title_lines = 20;
  LineReader reader(path);
  std::optional<RowParser> parser;
  std::vector<Candle> candles;
  while (const auto line = reader.next()) {
    if (on_bytes && reader.line_number() % lines_between_reports == 0) on_bytes(reader.position());
    try {
      if (parser) {
        if (const auto candle = parser->parse(*line)) append_in_order(candles, *candle);
      } else if (const auto layout = as_header(*line)) {
        parser.emplace(*layout);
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
