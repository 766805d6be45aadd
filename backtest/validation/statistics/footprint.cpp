#include "backtest/validation/statistics/footprint.hpp"

#include <algorithm>

#include "backtest/validation/statistics/market_days.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

/// `other` begins `later` days after `one`.
bool move_alike(std::string_view one, std::string_view other, std::int64_t later) {
  one.remove_prefix(std::clamp<std::int64_t>(later, 0, std::ssize(one)));
  other.remove_prefix(std::clamp<std::int64_t>(-later, 0, std::ssize(other)));
  std::size_t shared = 0;
  std::size_t alike = 0;
  for (std::size_t day = 0; day < std::min(one.size(), other.size()); ++day) {
    if (one[day] == ' ' || other[day] == ' ') continue;
    ++shared;
    alike += one[day] == other[day] ? 1 : 0;
  }
  return shared >= Footprint::fewest_days && 10 * alike >= 9 * shared;
}

}  // namespace

Footprint Footprint::of(const Market& market) {
  const MarketDays days(market, {0, market.rows()});
  const std::int64_t first = days.dates.front();
  std::vector<std::string> lines;
  for (const std::vector<double>& returns : days.pair_returns) {
    std::string& line = lines.emplace_back(days.dates.back() - first + 1, ' ');
    for (std::size_t day = 0; day < days.size(); ++day) {
      if (returns[day] != 0) line[days.dates[day] - first] = returns[day] > 0 ? '+' : '-';
    }
  }
  return {first, join(lines, "\n")};
}

bool Footprint::shares_a_pair_with(const Footprint& other) const {
  const std::vector<std::string_view> others = split(other.moves, '\n');
  return std::ranges::any_of(split(moves, '\n'), [&](std::string_view own) {
    return std::ranges::any_of(others, [&](std::string_view theirs) {
      return move_alike(own, theirs, other.first_date - first_date);
    });
  });
}

}  // namespace lockstep
