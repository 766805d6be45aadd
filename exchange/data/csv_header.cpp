#include "exchange/data/csv_header.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace lockstep {
namespace {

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

std::string plain_name(std::string_view cell) {
  std::string name = lower_case(cell);
  std::erase_if(name, [](char letter) { return letter == '<' || letter == '>'; });
  std::ranges::replace(name, ' ', '_');
  return name;
}

std::vector<std::string> time_names() {
  return {"timestamp", "open_time", "datetime", "date", "time"};
}

}  // namespace

CsvHeader::CsvHeader(std::string_view line, char separator) : separator_(separator) {
  Cells cells;
  split_cells(line, separator, cells);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  for (const std::string_view cell : cells) names_.push_back(plain_name(cell));
}

std::optional<std::size_t> CsvHeader::find(std::string_view name) const {
  const std::string plain = plain_name(name);
  if (std::ranges::count(names_, plain) > 1) {
    throw InputError("the header has two columns named {}; rename one", name);
  }
  const auto found = std::ranges::find(names_, plain);
  return found == names_.end() ? std::nullopt : std::optional(found - names_.begin());
}

std::size_t CsvHeader::require(const std::vector<std::string>& spellings) const {
  for (const std::string& name : spellings) {
    if (const auto column = find(name)) return *column;
  }
  throw InputError("the header lacks a column; name one {}", join(spellings, " or "));
}

bool CsvHeader::has_time() const {
  return std::ranges::any_of(time_names(),
                             [&](const auto& name) { return find(name).has_value(); });
}

bool CsvHeader::split(std::string_view line, Cells& cells) const {
  split_cells(line, separator_, cells);
  const std::size_t written = cells.size();
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  if (cells.empty()) return false;
  if (written < names_.size() || cells.size() > names_.size()) {
    throw InputError("the row has {} cells and the header {}; correct or remove the row", written,
                     names_.size());
  }
  cells.resize(names_.size());
  return true;
}

TimeColumn::TimeColumn(const CsvHeader& header) : time_(header.require(time_names())) {
  if (header.find("date") == time_) time_of_day_ = header.find("time");
}

Millis TimeColumn::read(const Cells& cells) const {
  std::string_view text = cells[time_];
  std::string joined;
  if (time_of_day_) text = joined = fmt::format("{} {}", text, cells[*time_of_day_]);
  if (const auto time = parse_time(text)) return *time;
  throw InputError(
      "{} is not a time; write it as 2024-01-31T12:00:00Z, or as seconds or milliseconds since "
      "1970",
      excerpt(text));
}

}  // namespace lockstep
