#include "data/formats/text/csv_cells.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time/time.hpp"
#include "data/formats/text/number_style.hpp"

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

/// Reads times like 202401311200 and 2024013112, which could also be counts since 1970.
std::optional<WrittenTime> as_compact_time(std::string_view cell) {
  if ((cell.size() != 10 && cell.size() != 12) ||
      !(cell.starts_with("19") || cell.starts_with("20")))
    return std::nullopt;
  return parse_integer(cell) ? scan_time(fmt::format("{} {}", cell.substr(0, 8), cell.substr(8)))
                             : std::nullopt;
}

/// A spreadsheet that has lost its formats shows a time of day as a share of the day.
std::optional<WrittenTime> with_serials(std::string_view date, std::string_view clock) {
  if (!clock.starts_with("0.") && !clock.starts_with("0,")) return std::nullopt;
  constexpr std::string_view start_of_1970 = "25569";
  const auto of_day = scan_date_serial(std::string(start_of_1970).append(clock.substr(1)));
  auto time = scan_time(date);
  if (!time) time = scan_date_serial(date);
  if (!time || !of_day || time->has_clock) return std::nullopt;
  time->value += of_day->value;
  time->has_clock = true;
  return time;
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

std::optional<std::string_view> next_row(LineReader& lines, char separator, Cells& cells,
                                         std::string& joined) {
  const auto line = lines.next();
  if (!line || split_cells(*line, separator, cells)) return line;
  const std::size_t first = lines.line_number();
  joined = *line;
  while (const auto more = lines.next()) {
    joined.append("\n").append(*more);
    if (joined.size() > longest_line) break;
    if (more->find('"') != std::string_view::npos && split_cells(joined, separator, cells))
      return joined;
  }
  throw InputError("{}:{}: a quote is opened and never closed; remove it", lines.text().name(),
                   first);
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

bool is_all_words(const Cells& cells) {
  return std::ranges::none_of(
      cells, [](std::string_view cell) { return NumberStyle::is_number(cell) || scan_time(cell); });
}

bool is_labelled_as_totals(const Cells& cells) {
  return std::ranges::any_of(cells, [](std::string_view cell) {
    constexpr std::array words{"total", "totals", "subtotal", "sum", "average", "mean"};
    const std::string label = lower_case(cell.substr(0, cell.find(':')));
    return std::ranges::any_of(split(label, ' '), [&](std::string_view word) {
      return std::ranges::count(words, word) > 0;
    });
  });
}

WrittenTime read_time(const Cells& cells, const TimeColumns& columns) {
  std::string_view text = cells[columns.time];
  std::string joined;
  if (columns.clock && !cells[*columns.clock].empty()) {
    const std::string_view clock = cells[*columns.clock];
    if (const auto time = with_serials(text, clock)) return *time;
    if (const auto serial = scan_date_serial(text))
      text = joined = format_time(serial->value).substr(0, 10);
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
  if (const auto time = scan_date_serial(text)) return *time;
  throw InputError("{} is not a time, such as 2024-01-31T12:00:00Z or 1706702400", excerpt(text));
}

TimeStyle::TimeStyle(const TimeColumns& columns, std::span<const Cells> sample)
    : columns_(columns) {
  const auto compact = std::ranges::count_if(sample, [&](const Cells& cells) {
    return columns.time < cells.size() && as_compact_time(cells[columns.time]);
  });
  is_compact_ = compact > 1 && 10 * compact >= 9 * std::ssize(sample);
}

WrittenTime TimeStyle::read(const Cells& cells) const {
  if (!is_compact_) return read_time(cells, columns_);
  if (const auto time = as_compact_time(cells[columns_.time])) return *time;
  throw InputError("{} is not a time like the others", excerpt(cells[columns_.time]));
}

}  // namespace lockstep
