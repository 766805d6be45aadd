#include "data/formats/text/number_style.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.hpp"

namespace lockstep {
namespace {

/// Removes a currency's sign, and replaces spaces and apostrophes between thousands with
/// `grouping`.
std::string bare_number(std::string_view text, char grouping) {
  for (const std::string_view sign : {"$", "€", "£", "¥", " ", "\u00A0"}) {
    if (text.starts_with(sign)) text.remove_prefix(sign.size());
    if (text.ends_with(sign)) text.remove_suffix(sign.size());
  }
  std::string bare(text);
  for (const std::string_view mark : {" ", "'", "’", "\u00A0", "\u202F"}) {
    for (std::size_t at = bare.find(mark); at != std::string::npos; at = bare.find(mark, at))
      bare.replace(at, mark.size(), 1, grouping);
  }
  return bare;
}

/// Strips the sign from -5, −5, 5- or (5). Returns nothing for a number that is not negative.
std::optional<std::string_view> without_minus(std::string_view text) {
  for (const std::string_view minus : {"-", "\u2212"}) {
    if (text.starts_with(minus)) return text.substr(minus.size());
  }
  if (text.ends_with('-')) return text.substr(0, text.size() - 1);
  if (text.starts_with('(') && text.ends_with(')')) return text.substr(1, text.size() - 2);
  return std::nullopt;
}

std::optional<double> read_with(DecimalMark style, std::string_view text) {
  const char mark = style == DecimalMark::point ? '.' : ',';
  const char grouping = mark == '.' ? ',' : '.';
  if (mark == '.') {
    if (const auto value = parse_number(text)) return value;
  }
  const auto magnitude = without_minus(text);
  std::string plain = bare_number(magnitude.value_or(text), grouping);
  if (magnitude && plain.starts_with('-')) return std::nullopt;
  const std::size_t whole = std::min(plain.find(mark), plain.size());
  const auto groups = split(std::string_view(plain).substr(0, whole), grouping);
  const auto is_thousands = [](std::string_view group) { return group.size() == 3; };
  const std::string_view lead = groups.front();
  const bool grouped_well =
      groups.size() == 1 || (!lead.empty() && lead.size() <= 3 && !lead.starts_with('0') &&
                             std::all_of(groups.begin() + 1, groups.end(), is_thousands));
  if (!grouped_well || plain.find(grouping, whole) != std::string::npos) return std::nullopt;
  std::erase(plain, grouping);
  std::ranges::replace(plain, mark, '.');
  return parse_number(magnitude ? '-' + plain : plain);
}

/// Reads a plain decimal faster than from_chars does. Up to 15 digits and a power of ten are both
/// exact doubles, so their quotient is correctly rounded. Returns -1 for any other text.
double short_decimal(std::string_view text, char mark) {
  static constexpr std::array powers{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  if (text.empty() || text.size() >= powers.size() || text.back() == mark) return -1;
  std::int64_t digits = 0;
  std::size_t decimals = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] >= '0' && text[at] <= '9') {
      digits = 10 * digits + (text[at] - '0');
    } else if (text[at] == mark && decimals == 0) {
      decimals = text.size() - at - 1;
    } else {
      return -1;
    }
  }
  return static_cast<double>(digits) / powers[decimals];
}

}  // namespace

bool NumberStyle::is_number(std::string_view text) {
  return read_with(DecimalMark::point, text) || read_with(DecimalMark::comma, text);
}

void NumberStyle::learn_from(std::string_view text) {
  if (mark_ != DecimalMark::automatic || text.find_first_of(".,") == std::string_view::npos) return;
  const bool with_point = read_with(DecimalMark::point, text).has_value();
  const bool with_comma = read_with(DecimalMark::comma, text).has_value();
  if (with_point != with_comma) mark_ = with_point ? DecimalMark::point : DecimalMark::comma;
}

double NumberStyle::read(std::string_view text) {
  if (mark_ != DecimalMark::automatic) {
    if (const double value = short_decimal(text, mark_ == DecimalMark::point ? '.' : ',');
        value >= 0)
      return value;
  }
  learn_from(text);
  if (mark_ == DecimalMark::automatic) {
    if (text.find(',') != std::string_view::npos && read_with(DecimalMark::point, text)) {
      throw AmbiguousNumber("{} could be {} or {}", excerpt(text),
                            read_with(DecimalMark::comma, text).value_or(0),
                            read_with(DecimalMark::point, text).value_or(0));
    }
    // A lone point is a decimal point unless the file has shown otherwise, as in nearly every CSV.
    if (text.find('.') != std::string_view::npos && read_with(DecimalMark::point, text))
      mark_ = DecimalMark::point;
  }
  const bool has_commas = mark_ == DecimalMark::comma;
  if (const auto value = read_with(has_commas ? DecimalMark::comma : DecimalMark::point, text))
    return *value;
  if (read_with(has_commas ? DecimalMark::point : DecimalMark::comma, text)) {
    throw InputError("{} does not mark its decimals with a {}, as the rest do", excerpt(text),
                     name_of(mark_));
  }
  throw InputError("{} is not a number", excerpt(text));
}

double NumberStyle::read_volume(std::string_view text) {
  constexpr std::string_view suffixes = "kKmMbBtT";
  const std::size_t suffix =
      text.size() > 1 && text.back() > '9' ? suffixes.find(text.back()) : std::string_view::npos;
  const std::string_view count =
      suffix == std::string_view::npos ? "" : trim(text.substr(0, text.size() - 1));
  if (count.empty() || !is_number(count)) return read(text);
  // The value is scaled as text, since 1.1 * 1000 is not the same double as 1100.
  const auto scaled = parse_number(fmt::format("{}e{}", read(count), 3 * (suffix / 2 + 1)));
  return scaled ? *scaled : read(text);
}

bool is_missing(std::string_view cell) {
  if (cell.empty()) return true;
  if (cell.front() >= '0' && cell.front() <= '9') return false;
  constexpr std::array words{"null", "nan",  "na",   "n/a", "n.a.", "n/d",
                             "#n/a", "<na>", "none", "nil", "–",    "—"};
  return cell.find_first_not_of("-.? ") == std::string_view::npos ||
         std::ranges::count(words, lower_case(cell)) > 0;
}

}  // namespace lockstep
