#include "exchange/data/number_style.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

std::optional<double> read_with(char mark, std::string_view text) {
  const char grouping = mark == '.' ? ',' : '.';
  if (mark == '.' && text.find(grouping) == std::string_view::npos) return parse_number(text);

  const std::size_t whole = std::min(text.find(mark), text.size());
  const auto groups = split(text.substr(0, whole), grouping);
  const auto is_thousands = [](std::string_view group) { return group.size() == 3; };
  const std::string_view lead = groups.front();
  const bool grouped_well =
      groups.size() == 1 || (!lead.empty() && lead.size() <= 3 && !lead.starts_with('0') &&
                             std::all_of(groups.begin() + 1, groups.end(), is_thousands));
  if (!grouped_well || text.find(grouping, whole) != std::string_view::npos) return std::nullopt;

  std::string plain(text);
  std::erase(plain, grouping);
  std::ranges::replace(plain, mark, '.');
  return parse_number(plain);
}

}  // namespace

double NumberStyle::read(std::string_view text) {
  if (decimal_mark_ != 0) {
    if (const auto value = read_with(decimal_mark_, text)) return *value;
  }
  const auto with_point = read_with('.', text);
  const auto with_comma = read_with(',', text);
  if (!with_point && !with_comma) {
    throw InputError("{} is not a number; correct or remove the row", excerpt(text));
  }
  if (decimal_mark_ != 0) {
    throw InputError(
        "{} does not mark its decimals with '{}', as earlier numbers do; use one style",
        excerpt(text), decimal_mark_);
  }
  if (with_point == with_comma) return *with_point;
  // A lone point is a decimal point unless the file has shown otherwise, as in nearly every CSV.
  if (with_point && with_comma && text.find(',') != std::string_view::npos) {
    throw InputError(
        "{} could be {} or {}; save the file with decimal points and no thousands mark",
        excerpt(text), *with_comma, *with_point);
  }
  decimal_mark_ = with_point ? '.' : ',';
  return with_point ? *with_point : *with_comma;
}

}  // namespace lockstep
