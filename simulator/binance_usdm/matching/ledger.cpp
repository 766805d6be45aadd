#include "simulator/binance_usdm/matching/ledger.hpp"

#include "simulator/binance/matching/fill_rules.hpp"
#include "simulator/binance_usdm/matching/margin.hpp"

namespace lockstep::sim::binance::usdm {

void Ledger::set_leverage(int pair, int leverage) {
  holdings_.positions[pair].leverage = leverage;
  events_.emplace_back(LeverageChange{pair, leverage});
}

void Ledger::set_isolated(int pair, bool isolated) {
  holdings_.positions[pair].isolated = isolated;
  tell("MARGIN_TYPE_CHANGE", {}, pair, true);
}

void Ledger::book(int pair, Trade& trade) {
  Position& position = holdings_.positions[pair];
  const auto with_sign = [&](const Decimal& quantity) {
    return trade.side == Side::buy ? quantity : negated(quantity);
  };
  const Decimal held = size_of(position.amount);
  const Decimal closed =
      position.is_reduced_by(trade.side) ? std::min(held, trade.quantity) : Decimal();
  if (!closed.is_zero()) {
    const Decimal cost = quotient(position.cost * closed, held);
    trade.profit = negated(value_of(with_sign(closed), trade.price)) - cost;
    position.cost -= cost;
    position.margin -= quotient(position.margin * closed, held);
    position.realized += trade.profit;
    if (closed == held) ++position.closings;
  }
  trade.opened = trade.quantity - closed;
  const Decimal added = value_of(with_sign(trade.opened), trade.price);
  position.cost += added;
  if (position.isolated) position.margin += initial_margin(position, added);
  position.amount += with_sign(trade.quantity);
  position.updated = time_;

  const Id id = ++last_income_;
  add({id, IncomeType::realized_pnl, pair, trade.profit, time_, trade.id});
  add({id, IncomeType::commission, pair, negated(trade.fee), time_, trade.id});
  tell("ORDER", {}, pair, true);
}

void Ledger::transfer(const Decimal& change) {
  add({++last_income_, IncomeType::transfer, {}, change, time_});
  tell(change < Decimal() ? "WITHDRAW" : "DEPOSIT", change, {}, false);
}

void Ledger::pay_funding(int pair, const Decimal& amount, Millis dated, int closings) {
  Position& position = holdings_.positions[pair];
  const bool moves_margin = position.isolated && position.closings == closings;
  if (moves_margin) position.margin += amount;
  add({++last_income_, IncomeType::funding_fee, pair, amount, dated});
  tell("FUNDING_FEE", amount, pair, moves_margin);
}

void Ledger::pay_clearance(int pair, const Decimal& fee) {
  if (fee.is_zero()) return;
  add({++last_income_, IncomeType::insurance_clear, pair, negated(fee), time_});
  tell("INSURANCE_CLEAR", negated(fee), pair, false);
}

void Ledger::add(const Income& income) {
  if (income.amount.is_zero()) return;
  holdings_.wallet += income.amount;
  holdings_.updated = time_;
  events_.emplace_back(income);
}

void Ledger::tell(std::string_view reason, const Decimal& change, std::optional<int> pair,
                  bool with_position) {
  BalanceChange event{reason, holdings_.wallet, cross_wallet(holdings_), change, pair};
  if (with_position) event.position = position(pair.value());
  events_.emplace_back(std::move(event));
}

}  // namespace lockstep::sim::binance::usdm
