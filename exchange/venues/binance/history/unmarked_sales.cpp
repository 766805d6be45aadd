#include "exchange/venues/binance/history/unmarked_sales.hpp"

#include <algorithm>

namespace lockstep::binance {
namespace {

/// The position, were none of it sold by hand. It includes what a resting order has partly sold.
Decimal held_at(const PastOrders& past, Millis time) {
  Decimal coins = past.known().held;
  for (const auto& [id, own] : past.tracked()) {
    if (counts_at(*own, time)) {
      coins += coins_from(*own, past.booked(id), time);
    } else if (!own->buys) {
      coins += past.booked(id);
    }
  }
  for (const PastOrder* stray : past.strays()) {
    if (!counts_at(*stray, time)) continue;
    if (opens(*stray)) coins = Decimal();
    coins += coins_from(*stray, {}, time);
  }
  return coins;
}

/// The whole lots of the position that no order of the daemon's rested on.
Decimal uncovered_at(const PastOrders& past, Millis time) {
  const Decimal covered = past.covered_at(time, PastOrders::Whose::all_ours);
  return std::max(held_at(past, time) - covered, Decimal())
      .truncated(Decimal::from(past.known().instrument.lot.size()));
}

/// The id after which sales can concern the latest position.
std::int64_t last_opening(const PastOrders& past) {
  std::int64_t opened = past.known().through.value_or(0);
  const auto count_in = [&](const PastOrder& order) {
    if (opens(order) && !order.report.executed.is_zero()) opened = std::max(opened, order.number);
  };
  for (const auto& [id, own] : past.tracked()) count_in(*own);
  for (const PastOrder* stray : past.strays()) count_in(*stray);
  return opened;
}

/// Returns the latest position's last stop or target, among the orders in PastOrders::strays().
const PastOrder* last_level(const PastOrders& past) {
  const PastOrder* last = nullptr;
  for (const PastOrder* stray : past.strays()) {
    if (!stray->buys && stray->type != PastOrder::Type::market) last = stray;
  }
  return last != nullptr && last->number > last_opening(past) ? last : nullptr;
}

}  // namespace

UnmarkedSale sales_between(const PastOrders& past, std::int64_t after, std::int64_t before,
                           const Decimal& accepted) {
  UnmarkedSale sold{past.known().pair};
  Millis opened = 0;
  Millis guarded_until = 0;
  const auto next = std::ranges::find(past.orders(), before, &PastOrder::number);
  const Millis end = next != past.orders().end() && opens(*next) ? next->created - 1 : end_of_time;
  for (const PastOrder& order : past.orders()) {
    const OrderReport& report = order.report;
    if (past.is_ours(order)) {
      if (opens(order) && !report.trades.empty()) opened = report.trades.front().time;
      if (!order.buys)
        guarded_until = std::max(guarded_until, report.has_ended() ? order.updated : end_of_time);
      continue;
    }
    if (order.buys || order.number <= after || order.number >= before || order.updated < opened)
      continue;
    Decimal part = report.executed;
    if (order.updated < guarded_until) {
      // While an order of the daemon's rested, a sale can have taken only the coins that its orders
      // left over then, and have not sold or covered since.
      const Decimal uncovered =
          std::min(uncovered_at(past, order.updated), uncovered_at(past, end));
      part = std::min(part, uncovered - accepted - sold.quantity);
    }
    if (part <= Decimal()) continue;
    sold.quantity += part;
    sold.value += order.value * Decimal::from(part.to_double() / report.executed.to_double());
    sold.time = candle_open(order.updated, past.known().timeframe);
  }
  return sold;
}

/// The latest stop or target covered all that the daemon then held, which shows what was left.
UnmarkedSale settled_sales(const PastOrders& past) {
  const PastOrder* const level = last_level(past);
  if (level == nullptr) return {};
  UnmarkedSale sold = sales_between(past, last_opening(past), level->number);
  Decimal left = level->quantity;
  for (const PastOrder* stray : past.strays()) {
    // A partial exit is placed just after the stop for the rest.
    const bool is_beside = stray != level && !stray->buys && !level->report.has_ended();
    if (stray->number >= level->number && !is_beside) left += coins_from(*stray);
  }
  sold.left = std::max(left, Decimal());
  return sold;
}

std::optional<UnmarkedSale> unsettled_sales(const PastOrders& past) {
  const PastOrder* const level = last_level(past);
  const UnmarkedSale settled = settled_sales(past);
  const Decimal gone = held_at(past, end_of_time) - settled.left.value_or(Decimal());
  const Decimal accepted = std::clamp(gone, Decimal(), settled.quantity)
                               .truncated(Decimal::from(past.known().instrument.lot.size()));
  const std::int64_t after = level != nullptr ? level->number : last_opening(past);
  UnmarkedSale sold = sales_between(past, std::max(after, past.known().sales_through),
                                    past.last_id() + 1, accepted);
  sold.uncovered = uncovered_at(past, end_of_time) - accepted;
  return sold.quantity.is_zero() ? std::nullopt : std::optional(sold);
}

}  // namespace lockstep::binance
