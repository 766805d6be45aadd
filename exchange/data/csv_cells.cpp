#include "exchange/data/csv_cells.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

/// Doubled quotes stay doubled, since no cell that matters holds any.
std::size_t closing_quote(std::string_view line, std::size_t opening) {
  std::size_t at = line.find('"', opening + 1);
  while (at != nowhere && line.substr(at + 1).starts_with('"')) at = line.find('"', at + 2);
  return at;
}

std::string_view without_blanks(std::string_view cell) {
  const bool is_bare = !cell.empty() && cell.front() > ' ' && cell.back() > ' ';
  if (is_bare) return cell;
  constexpr std::string_view no_break_space = "\xC2\xA0";
  cell = trim(cell);
  while (cell.starts_with(no_break_space)) cell.remove_prefix(no_break_space.size());
  while (cell.ends_with(no_break_space)) cell.remove_suffix(no_break_space.size());
  return trim(cell);
}

}  // namespace

bool split_cells(std::string_view line, char separator, Cells& cells) {
  cells.clear();
  for (std::size_t start = 0;;) {
    std::size_t end = line.find(separator, start);
    std::string_view cell = without_blanks(line.substr(start, end - start));
    if (cell.starts_with('"')) {
      const std::size_t opening = cell.data() - line.data();
      const std::size_t closing = closing_quote(line, opening);
      if (closing == nowhere) return false;
      end = line.find(separator, closing);
      const bool is_all_quoted = trim(line.substr(closing + 1, end - closing - 1)).empty();
      cell = is_all_quoted ? without_blanks(line.substr(opening + 1, closing - opening - 1))
                           : line.substr(opening, end - opening);
    }
    cells.push_back(cell);
    if (end == nowhere) return true;
    start = end + 1;
  }
}

std::size_t filled_width(const Cells& cells) {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

void check_width(const Cells& cells, std::size_t width) {
  if (cells.size() >= width && filled_width(cells) <= width) return;
  throw InputError("the row has {} and the header {}", counted(cells.size(), "cell"), width);
}

WrittenTime read_time(const Cells& cells, const TimeColumns& columns) {
  std::string_view text = cells[columns.time];
  std::string joined;
  if (columns.clock && !cells[*columns.clock].empty()) {
    const std::string_view clock = cells[*columns.clock];
    // Spreadsheets drop the zeros in front of 093000, and add them behind a date.
    const bool is_count =
        std::ranges::all_of(clock, [](char letter) { return letter >= '0' && letter <= '9'; });
    if (is_count && clock.size() < 4 && clock != "0") {
      throw InputError("{} is no clear time of day, such as 09:30 or 093000", excerpt(clock));
    }
    const auto date = scan_time(text);
    const auto whole = clock.size() > 8 ? scan_time(clock) : std::nullopt;
    if (whole && date) return *whole;
    if (date && date->has_clock && text.find_first_of(" T") != nowhere)
      text = text.substr(0, text.find_first_of(" T"));
    text = joined =
        fmt::format("{} {:0>{}}", text, clock,
                    is_count && clock.size() != 4 && (clock.size() > 4 || clock == "0") ? 6 : 1);
  }
  if (const auto time = scan_time(text)) return *time;
  throw InputError("{} is not a time, such as 2024-01-31T12:00:00Z or 1706702400", excerpt(text));
}

}  // namespace lockstep
