// What the matching engine does to a position unasked: funding, liquidation, deleveraging and the
// settlement of a delisted contract.
#include "simulator/binance/matching/fill_rules.hpp"
#include "simulator/binance_usdm/matching/matching_engine.hpp"

namespace lockstep::sim::binance::usdm {
namespace {

Side closing_side(const Position& position) {
  return position.is_reduced_by(Side::sell) ? Side::sell : Side::buy;
}

}  // namespace

void MatchingEngine::settle_funding(int pair, const FundingRate& settlement) {
  const Position& position = ledger_.position(pair);
  const Decimal mark = settlement.mark > 0 ? Decimal::from(settlement.mark) : contracts_[pair].mark;
  const Decimal amount = negated(value_of(position.amount * mark, Decimal::from(settlement.rate)));
  if (amount.is_zero()) return;
  const Millis delay =
      dice_.strikes(Fault::late_funding) ? dice_.between(15, 60) * millis_per_second : 0;
  // Binance dates a payment some seconds after its settlement.
  const Millis dated = settlement.time + std::min(delay, 5 * millis_per_second);
  late_funding_.push_back({pair, amount, dated, position.closings, time_ + delay});
  post_funding(time_);
}

void MatchingEngine::post_funding(Millis until) {
  const auto is_due = [until](const LateFunding& funding) { return funding.due <= until; };
  for (const LateFunding& funding : late_funding_) {
    if (is_due(funding))
      ledger_.pay_funding(funding.pair, funding.amount, funding.dated, funding.closings);
  }
  std::erase_if(late_funding_, is_due);
}

bool MatchingEngine::has_nearer_stop(int pair) const {
  return std::ranges::any_of(algos_, [&](const AlgoOrder& algo) {
    return algo.is_open() && algo.child.pair == pair && is_triggered(algo) &&
           !valuation().is_short_of_margin(pair, algo.trigger);
  });
}

void MatchingEngine::liquidate_if_due(int pair) {
  if (valuation().is_short_of_margin(pair, contracts_[pair].mark)) liquidate(pair);
}

void MatchingEngine::liquidate(int pair) {
  if (ledger_.position(pair).isolated) {
    liquidate_one(pair);
    return;
  }
  for (int other = 0; std::cmp_less(other, contracts_.size()); ++other) {
    if (!ledger_.position(other).isolated) liquidate_one(other);
  }
}

void MatchingEngine::liquidate_one(int pair) {
  expire_all(pair);
  const Position position = ledger_.position(pair);
  if (!position.is_open()) return;
  const Decimal backing = position.isolated
                              ? position.margin
                              : cross_wallet(holdings()) + valuation().cross_profit(pair);
  // Beyond the bankruptcy price, the insurance fund takes the position over.
  const Side side = closing_side(position);
  const Decimal touch = taker_price(contracts_[pair], side, 0);
  const Decimal bankruptcy = bankruptcy_price(position, backing);
  const Decimal price =
      std::max(side == Side::sell ? std::max(touch, bankruptcy) : std::min(touch, bankruptcy),
               smallest_amount());

  const Decimal quantity = size_of(position.amount);
  const Decimal left = std::max(backing + open_profit(position, price), Decimal());
  const Decimal fee = std::min(value_of(quantity * price, options_.taker_fee), left);
  close_by_force(pair, Origin::liquidation, fmt::format("autoclose-{}", ++last_client_id_),
                 {.price = price, .quantity = quantity, .fee = fee});
  const Decimal clearance = value_of(quantity * price, options_.liquidation_fee);
  ledger_.pay_clearance(pair, position.isolated ? left - fee : std::min(clearance, left - fee));
}

void MatchingEngine::deleverage(int pair, const Decimal& quantity) {
  close_by_force(pair, Origin::deleveraging, "adl_autoclose",
                 {.price = contracts_[pair].mark, .quantity = quantity});
}

void MatchingEngine::delist(int pair) {
  Contract& delisted = contracts_[pair];
  delisted.delivery = std::min(delisted.delivery, time_);
  expire_all(pair);
  const Decimal quantity = size_of(ledger_.position(pair).amount);
  if (quantity.is_zero()) return;
  close_by_force(pair, Origin::settlement, "settlement_autoclose-" + delisted.name,
                 {.price = delisted.mark,
                  .quantity = quantity,
                  .fee = value_of(quantity * delisted.mark, options_.taker_fee)});
}

void MatchingEngine::expire_all(int pair) {
  for (Order& order : books_[pair].orders) {
    if (order.is_open()) end(order, OrderStatus::expired);
  }
  for (AlgoOrder& algo : algos_) {
    if (algo.is_open() && algo.child.pair == pair) report(algo, AlgoStatus::expired);
  }
}

void MatchingEngine::close_by_force(int pair, Origin origin, std::string client_id, Trade trade) {
  Order& order = accept({.pair = pair,
                         .side = closing_side(ledger_.position(pair)),
                         .type = OrderType::limit,
                         .time_in_force = TimeInForce::ioc,
                         .client_id = std::move(client_id),
                         .quantity = trade.quantity,
                         .price = trade.price,
                         .reduce_only = true,
                         .origin = origin});
  book_trade(order, std::move(trade));
}

}  // namespace lockstep::sim::binance::usdm
