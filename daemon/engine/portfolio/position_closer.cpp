#include "daemon/engine/portfolio/position_closer.hpp"

#include <algorithm>

namespace lockstep::engine {

void PositionCloser::close_if_done(int pair) {
  if (!portfolio_.position(pair)) return;
  Plan plan = plans_[pair];
  const Decimal rest = portfolio_.quantity(pair);
  if (plan.exit && plan.keep > 0 && orders_.working(pair, OrderRole::exit) == nullptr &&
      filters_.sellable(pair, rest - Decimal::from(plan.keep)) <= Decimal()) {
    plan.exit = false;
    plans_.set(pair, plan);
  }
  const bool is_leaving = plan.leaves_whole() || stops_.passed(pair);
  if (orders_.working(pair, OrderRole::entry) != nullptr || (!rest.is_zero() && !is_leaving))
    return;
  // An order from before the lot grew can still sell less than one lot.
  const bool is_on_sale = std::ranges::any_of(orders_.working(pair), [&](const Order* order) {
    return order != nullptr && order->remaining() <= rest;
  });
  const bool is_dust = rest.is_zero() || (!is_on_sale && markets_.whole_lots(pair, rest).is_zero());
  if (is_dust || (orders_.is_idle(pair) && !sync_.is_sold_later(pair) &&
                  filters_.sellable(pair, rest).is_zero())) {
    close(pair);
  }
}

void PositionCloser::close(int pair) {
  const LivePosition& position = *portfolio_.position(pair);
  const bool sold_nothing = position.trip().left == 0;
  portfolio_.close(pair,
                   sold_nothing && plans_[pair].exit ? plans_.exit_tag(pair) : position.exit_tag());
  refusals_.on_position_closed(pair);
  stops_.on_position_closed(pair);
  plans_.on_position_closed(pair);
  reconciler_.on_position_closed(pair);
}

}  // namespace lockstep::engine
