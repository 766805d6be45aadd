#include "daemon/engine/portfolio/portfolio.hpp"

#include <stdexcept>
#include <utility>

#include "daemon/engine/portfolio/marked_account.hpp"
#include "data/pair.hpp"
#include "kernels/execution/liquidation.hpp"

namespace lockstep::engine {

Decimal Portfolio::quantity(int pair) const {
  return position(pair) ? position(pair)->quantity() : Decimal();
}

double Portfolio::side(int pair) const {
  return position(pair) ? position(pair)->trip().held.side : 1;
}

Decimal Portfolio::held_before(int pair, Millis moment) const {
  return quantity(pair) * Decimal::from(side(pair)) -
         state_.pairs[pair].history.bought_since(moment);
}

void Portfolio::on_close(int pair, double close) {
  state_.pairs[pair].last_close = close;
  ++state_.candles;
}

void Portfolio::set_rate(int pair, double rate) {
  if (auto& held = state_.pairs[pair].position) held->set_rate(rate);
}

void Portfolio::set_dust(int pair, const Decimal& dust) {
  if (std::exchange(state_.pairs[pair].dust, dust) == dust) return;
  outbox_.record(DustChanged{pair, dust});
}

void Portfolio::open(const Order& entry, double price) {
  const int pair = entry.ticket.pair;
  PairState& own = state_.pairs[pair];
  own.position.emplace(entry, markets_.name(pair), own.dust);
  own.last_close = price;
  set_dust(pair, Decimal());
}

void Portfolio::book(const Order& order, const Fill& reported) {
  const PairMarket& market = markets_[order.ticket.pair];
  LivePosition& held = *state_.pairs[order.ticket.pair].position;
  const Fill fill = valued(reported, order);
  const LivePosition::Booked booked = held.book(order, fill, markets_.account());
  held.set_rate(market.rate);
  add_cash(booked.cash);
  if (markets_.account().trades_perpetuals()) {
    state_.pairs[order.ticket.pair].history.add_fill(
        fill.time + fill.delay, order.ticket.buys() ? fill.quantity : Decimal() - fill.quantity);
    update_liquidation_prices();
  }
  const bool is_ordinary = order.tag != sale_by_hand && order.tag != venue_liquidation &&
                           order.tag != venue_deleveraging && order.tag != venue_delisting;
  const bool tells_fee_rate =
      (booked.outside.amount.is_zero() || is_defined(fill.fee_value)) && is_ordinary;
  const double fee_rate =
      tells_fee_rate ? booked.fee / (fill.value().to_double() * fill.rate) : undefined;
  outbox_.record(
      FillBooked{order, fill, state_.cash, held.dust_taken(), booked.fee, fee_rate, market.spread});
  if (booked.outside.amount != Decimal()) {
    OutsideFee& total = state_.outside_fees[fill.fee_asset];
    total = {total.amount + booked.outside.amount, total.value + booked.outside.value};
    outbox_.record(OutsideFeePaid{fill.fee_asset, total});
  }
}

/// Fills in the rate, the holding cost and the profit where the broker has not stated them.
Fill Portfolio::valued(Fill fill, const Order& order) const {
  const int pair = order.ticket.pair;
  const AccountSettings& account = markets_.account();
  if (!is_defined(fill.rate)) fill.rate = is_defined(markets_[pair].rate) ? markets_[pair].rate : 1;
  if (fill.realized) return fill;
  const RoundTrip& trip = position(pair)->trip();
  fill.holding_cost = Decimal::from(trip.holding_cost(account, fill.time, fill.rate));
  if (!account.on_margin()) return fill;
  fill.fee = Decimal::from(fill.fee.to_double() * fill.rate);
  const bool is_entry = order.ticket.role == OrderRole::entry;
  fill.realized = Decimal::from(
      is_entry ? 0 : trip.gain(fill.quantity.to_double(), fill.price.to_double()) * fill.rate);
  return fill;
}

void Portfolio::finance(const Financing& financing) {
  auto& held = state_.pairs.at(financing.pair).position;
  if (!held) throw std::logic_error("the venue has financed a position that is not held");
  held->finance(financing.amount);
  add_cash(financing.amount);
  outbox_.record(FinancingBooked{held->id(), financing, state_.cash});
}

void Portfolio::pay(const Payment& payment) {
  PairState& own = state_.pairs.at(payment.pair);
  if (!own.history.add_payment(payment)) return;
  std::optional<PaymentHistory::Held> open;
  if (own.position) {
    open = {.position = own.position->id(),
            .entry_time = own.position->trip().trade.entry_time,
            .was_liquidated = own.position->exit_tag() == venue_liquidation};
  }
  const OrderId payer = own.history.payer_of(payment, open);
  if (open && payer == open->position) own.position->pay(payment, markets_.account());
  if (payer != 0 && payer == own.history.last_closed())
    own.last_profit += payment.amount.to_double();
  add_cash(payment.amount);
  update_liquidation_prices();
  outbox_.record(PaymentBooked{payer, payment, state_.cash});
}

void Portfolio::update_liquidation_prices() {
  if (!markets_.account().trades_perpetuals()) return;
  const MarkedAccount account{markets_, *this};
  for (int pair = 0; pair < markets_.count(); ++pair) {
    if (!account.trip(pair).is_open()) continue;
    state_.pairs[pair].position->set_liquidation_price(
        liquidation_price_of(account, pair, MarkAt::close));
  }
}

void Portfolio::add_cash(const Decimal& amount) {
  state_.cash += amount;
  cash_ = state_.cash.to_double();
}

void Portfolio::close(int pair, std::string exit_tag) {
  PairState& own = state_.pairs[pair];
  const LivePosition& held = *own.position;
  const Decimal rest = quantity(pair);
  Trade trade = held.as_trade(exit_price(pair), markets_.candle());
  trade.pair = pair;
  outbox_.record(
      TradeClosed{held.id(), trade, held.entry_tag(), std::move(exit_tag), held.dust_taken()});
  if (!markets_.whole_lots(pair, rest).is_zero()) {
    outbox_.note(
        "stranded",
        fmt::format(
            "{}: {} {} is under the venue's minimum, and will be sold with the next position",
            markets_.name(pair), rest.text(), base_asset(markets_.name(pair))),
        true);
  }
  if (markets_.account().trades_perpetuals()) {
    own.history.add_closed({held.id(), trade.entry_time, trade.exit_time + markets_.timeframe() - 1,
                            trade.reason == ExitReason::liquidation});
  }
  ++state_.closed_trades;
  own.last_exit_time = static_cast<double>(trade.exit_time);
  own.last_profit = trade.profit;
  own.position.reset();
  set_dust(pair, rest);
}

}  // namespace lockstep::engine
