#include "backtest/market/contracts.hpp"

#include <algorithm>
#include <cmath>

#include "backtest/market/contract_follower.hpp"
#include "base/error.hpp"
#include "base/option_name.hpp"
#include "base/time/time.hpp"
#include "data/pair.hpp"
#include "strategy/order_intents.hpp"

namespace lockstep {
namespace {

/// Brings one pair's marks, of any timeframe, to its candles.
class MarkFinder {
 public:
  MarkFinder(const Market& market, std::size_t pair, const ContractData& data)
      : market_(market), pair_(pair), marks_(data.marks), length_(data.mark_timeframe) {}

  /// Gives nothing where the marks do not cover the row's candle.
  std::optional<Candle> mark_of(std::size_t row) const {
    return length_ > market_.timeframe() ? from_coarser(row) : from_finer(row);
  }

  /// The mark candles that lie wholly between the two times.
  std::span<const Candle> between(Millis from, Millis to) const {
    const auto first = std::ranges::lower_bound(marks_, from, {}, &Candle::time);
    return {first, std::ranges::upper_bound(first, marks_.end(), to - length_, {}, &Candle::time)};
  }

  /// The open of the mark candle that holds `time`, or 0.
  double price_at(Millis time) const {
    const Candle* const mark = holding(time);
    return mark != nullptr ? mark->open : 0;
  }

 private:
  const Candle* holding(Millis time) const {
    const auto later = std::ranges::upper_bound(marks_, time, {}, &Candle::time);
    return later != marks_.begin() && time < later[-1].time + length_ ? &later[-1] : nullptr;
  }

  std::optional<Candle> from_finer(std::size_t row) const {
    const auto from = [&](Millis time) {
      return std::ranges::lower_bound(marks_, time, {}, &Candle::time);
    };
    const Millis open = market_.time(row);
    const std::span parts(from(open), from(market_.close_time(row)));
    if (parts.empty() || std::ssize(parts) * length_ < market_.close_time(row) - open)
      return std::nullopt;
    return Candle{open, parts.front().open, std::ranges::max(parts, {}, &Candle::high).high,
                  std::ranges::min(parts, {}, &Candle::low).low, parts.back().close};
  }

  /// The mark is taken to follow the last price within its own range, and to reach each of its
  /// extremes in the candle in which the last price reached its own.
  std::optional<Candle> from_coarser(std::size_t row) const {
    const Candle& own = market_.row(row)[pair_];
    const Candle* const whole = holding(own.time);
    if (whole == nullptr) return std::nullopt;
    const auto within = [&](double price) { return std::clamp(price, whole->low, whole->high); };
    Candle mark{own.time, own.time == whole->time ? whole->open : within(own.open), whole->high,
                whole->low, within(own.close)};
    const std::size_t end = market_.row_from(whole->time + length_);
    // The extremes may have come after the market's last candle.
    if (market_.close_time(end - 1) < whole->time + length_ && end == market_.rows())
      return Candle{own.time, mark.open, std::max(within(own.high), mark.open),
                    std::min(within(own.low), mark.open), mark.close};
    for (std::size_t other = market_.row_from(whole->time); other < end; ++other) {
      const Candle& candle = market_.row(other)[pair_];
      if (candle.high > own.high) mark.high = std::max(within(own.high), mark.open);
      if (candle.low < own.low) mark.low = std::min(within(own.low), mark.open);
    }
    return mark;
  }

  const Market& market_;
  std::size_t pair_;
  std::span<const Candle> marks_;
  Millis length_;
};

std::size_t attach_cells(Market& market, std::size_t pair, const ContractData& data, Millis since) {
  const MarkFinder marks(market, pair, data);
  ContractFollower follower(data.mark_timeframe,
                            {.max_leverage = MarginTiers(data.tiers).max_leverage()});
  auto next = std::ranges::lower_bound(data.funding, since, {}, &FundingRate::time);
  if (next != data.funding.begin()) follower.add_earlier(next[-1]);
  std::size_t without = 0;
  Millis last_close = end_of_time;
  for (std::size_t row = 0; row < market.rows(); ++row) {
    const Candle& candle = market.row(row)[pair];
    ContractCell& cell = market.extras.contracts[row * market.pairs().size() + pair];
    if (!exists(candle)) {
      cell = follower.next(candle, {});
      continue;
    }
    for (; next != data.funding.end() && next->time < market.close_time(row); ++next) {
      FundingRate funding = *next;
      if (funding.mark == 0 && funding.time != candle.time)
        funding.mark = marks.price_at(funding.time);
      follower.add(funding);
    }
    if (last_close < candle.time) {
      for (const Candle& mark : marks.between(last_close, candle.time)) follower.add_gap_mark(mark);
    }
    const std::optional<Candle> mark = marks.mark_of(row);
    if (!mark) ++without;
    cell = follower.next(candle, mark);
    last_close = market.close_time(row);
  }
  return without;
}

}  // namespace

void settle_account_for(std::span<const std::string> pairs, AccountSettings& account) {
  std::ranges::for_each(pairs, check_linear_perpetual);
  const auto perpetual = std::ranges::find_if(pairs, is_perpetual);
  const auto other = std::ranges::find_if_not(pairs, is_perpetual);
  if (perpetual == pairs.end()) {
    if (!account.trades_perpetuals()) return;
    throw InputError("{} is for perpetuals, which are written like BTC/USDT:USDT; leave it out",
                     "margin"_option);
  }
  if (other != pairs.end()) {
    throw InputError(
        "{} is a perpetual and {} is not, so they cannot share an account; choose one kind",
        *perpetual, *other);
  }
  if (account.charges_holding())
    throw InputError("perpetuals pay funding, and no holding cost; leave that out");
  if (account.leverage != std::floor(account.leverage))
    throw InputError("a perpetual's leverage is a whole number, and {} is not", account.leverage);
  if (!account.trades_perpetuals()) account.margin = MarginMode::isolated;
  if (!account.on_margin()) account.leverage = 1;
}

std::vector<MarginTier> default_tiers(const AccountSettings& account) {
  // Venues ask for half the margin of the most leverage that they allow, which for small coins
  // is 20.
  constexpr double usual_leverage = 20;
  const double given = account.maintenance_margin;
  const double most =
      std::max(account.leverage, given > 0 ? std::floor(0.5 / given) : usual_leverage);
  return {{.cap = largest_amount, .rate = given > 0 ? given : 0.5 / most, .max_leverage = most}};
}

std::vector<MarginTier> tier_table_of(std::span<const std::vector<MarginTier>> pairs) {
  std::size_t width = 0;
  for (const std::vector<MarginTier>& tiers : pairs) width = std::max(width, tiers.size());
  std::vector<MarginTier> table;
  for (const std::vector<MarginTier>& tiers : pairs) {
    for (std::size_t tier = 0; tier < width; ++tier)
      table.push_back(tiers.at(std::min(tier, tiers.size() - 1)));
  }
  return table;
}

std::size_t attach_contracts(Market& market, std::span<const ContractData> contracts,
                             std::optional<Millis> since) {
  std::vector<std::vector<MarginTier>> tiers;
  for (const ContractData& data : contracts) tiers.push_back(data.tiers);
  market.extras.tiers = tier_table_of(tiers);
  market.extras.contracts.resize(market.rows() * contracts.size());
  std::size_t without = 0;
  for (std::size_t pair = 0; pair < contracts.size(); ++pair) {
    if (market.rows() > 0)
      without += attach_cells(market, pair, contracts[pair], since.value_or(market.time(0)));
  }
  return without;
}

}  // namespace lockstep
