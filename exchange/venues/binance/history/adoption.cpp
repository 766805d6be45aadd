#include "exchange/venues/binance/history/adoption.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "exchange/venues/binance/history/unmarked_sales.hpp"

namespace lockstep::binance {
namespace {

bool rests_as_target(const PastOrder& order) {
  return rests_to_sell(order) && order.type == PastOrder::Type::limit;
}

bool has_ended_short(const PastOrder& order) {
  return order.report.has_ended() && order.report.executed < order.quantity;
}

struct Traded {
  OrderId id;
  const PastOrder* order;
  const TradeReport* trade;
};

std::map<std::int64_t, Traded> trades_by_number(const PastOrders::Numbered& orders) {
  std::map<std::int64_t, Traded> trades;
  for (const auto& [id, order] : orders) {
    for (const TradeReport& trade : order->report.trades) trades[trade.id] = {id, order, &trade};
  }
  return trades;
}

void skip_closed_position(PastOrders& past) {
  Decimal coins;
  double price = 0;
  for (const PastOrder* stray : past.strays()) {
    if (!stray->report.has_ended()) return;
    coins += coins_from(*stray);
    if (!stray->report.trades.empty()) price = stray->report.trades.back().price.to_double();
  }
  const UnmarkedSale settled = settled_sales(past);
  coins = std::max(coins - settled.quantity, std::min(coins, settled.left.value_or(coins)));
  const auto is_dust = [&](const Decimal& amount) {
    const double lots = past.known().instrument.lot.down(std::abs(amount.to_double()));
    return lots == 0 || !past.known().instrument.accepts(lots, price);
  };
  // A sale by hand of just that much is no coincidence.
  const auto sold = unsettled_sales(past);
  if (coins <= Decimal() || is_dust(coins) || (sold && is_dust(coins - sold->quantity)))
    past.drop_strays();
}

/// A purchase must be in the books before a sale by hand can put its coins in doubt.
bool has_postings(const PastOrders& past) {
  const auto has_bought = [&](const auto& own) {
    return own.second->buys && own.second->report.executed > past.booked(own.first);
  };
  return !past.strays().empty() ||
         (std::ranges::any_of(past.tracked(), has_bought) && unsettled_sales(past));
}

/// An entry may fill in parts and a partial exit follows its stop, so the order of the ids can hide
/// earlier dust. This is what each sale lacks when it is booked: at its first trade, or else last.
Decimal dust_by_trades(const PastOrders& past) {
  Decimal dust;
  Decimal coins;
  double price = 0;
  const auto book = [&](const PastOrder& sale) {
    const Decimal lacking = sale.quantity - coins;
    // More than dust would mean that two daemons sold the same coins.
    if (!past.known().instrument.accepts(lacking.to_double(), price))
      dust = std::max(dust, lacking);
  };
  PastOrders::Numbered numbered;
  for (PastOrder* const stray : past.strays()) numbered.emplace_back(0, stray);
  for (const auto& [number, traded] : trades_by_number(numbered)) {
    const auto& [id, order, trade] = traded;
    price = trade->price.to_double();
    if (!order->buys && trade == &order->report.trades.front()) book(*order);
    coins +=
        order->buys ? trade->quantity - fee_in_coins(*order, *trade) : Decimal() - trade->quantity;
  }
  for (const PastOrder* stray : past.strays()) {
    if (rests_to_sell(*stray) && stray->report.trades.empty()) book(*stray);
  }
  return dust;
}

/// A position's orders sell the dust of earlier positions along with what it bought.
Decimal dust_before_first(const PastOrders& past) {
  Decimal dust;
  for (const PastOrder* sale : past.strays()) {
    if (sale->buys) continue;
    Decimal coins;
    for (const PastOrder* earlier : past.strays()) {
      // An order that was still open, such as the other leg of a list, had not yet sold.
      if (earlier->number < sale->number && (earlier->buys || earlier->updated < sale->created))
        coins += coins_from(*earlier);
    }
    dust = std::max(dust, sale->quantity - coins);
  }
  return std::max(dust, dust_by_trades(past));
}

OrderFound describe(const PastOrders& past, const PastOrder& stray, OrderId id) {
  const OrderReport& report = stray.report;
  const auto purpose = OrderMark::purpose_of(report.client_id);
  const bool is_limit = stray.type == PastOrder::Type::limit;
  OrderRole role = OrderRole::exit;
  // Both legs of a list take the name of the cancellation, so their types count first.
  if (is_stop(stray) || (!is_limit && purpose == Purpose::stop)) {
    role = OrderRole::stop;
  } else if (is_limit || purpose == Purpose::target) {
    role = OrderRole::target;
  }
  Decimal price = is_stop(stray) ? stray.stop_price : stray.price;
  if (stray.buys && !is_limit && !report.trades.empty()) price = report.trades.front().price;
  return {{.id = id,
           .client_id = report.state == OrderState::cancelled ? report.client_id + "/" + report.id
                                                              : report.client_id,
           .pair = past.known().pair,
           .role = stray.buys ? OrderRole::entry : role,
           .quantity = stray.quantity,
           .price = price,
           .time = candle_open(stray.created, past.known().timeframe),
           .is_limit = is_limit,
           .venue_id = report.id},
          purpose || !stray.buys ? std::optional(opens(stray)) : std::nullopt,
          past.starts_before_journal() && &stray == past.strays().front() ? dust_before_first(past)
                                                                          : Decimal()};
}

LevelsFound levels(const PastOrders& past) {
  LevelsFound found{past.known().pair};
  for (const auto& [id, own] : past.tracked()) {
    if (rests_as_target(*own)) found.target = own->price;
  }
  for (const PastOrder* stray : past.strays()) {
    if (opens(*stray) && !stray->report.executed.is_zero()) found.stop = {};
    if (is_stop(*stray)) found.stop = stray->stop_price;
    if (rests_as_target(*stray)) found.target = stray->price;
  }
  return found;
}

/// Tells whether each tracked order reached the venue, and ends those with no fill to wait for.
std::vector<Posting> answers_for_tracked(const PastOrders& past) {
  std::vector<Posting> posted;
  for (const OrderTicket& ticket : past.known().tracked) {
    if (const PastOrder* const order = past.find(ticket)) {
      posted.emplace_back(OrderAccepted{ticket.id, order->report.id});
      if (order->report.trades.empty() && has_ended_short(*order))
        posted.emplace_back(OrderCancelled{ticket.id});
    } else if (past.was_left_unsent(ticket)) {
      posted.emplace_back(OrderRejected{ticket.id, "it never reached the venue",
                                        OrderRejected::Why::never_arrived});
    }
  }
  return posted;
}

}  // namespace

PastOrder* lacking_trades(const PastOrders& past) {
  if (!has_postings(past)) return nullptr;
  std::vector<PastOrder*> all = past.strays();
  for (const auto& own : past.tracked()) all.push_back(own.second);
  const auto lacking = std::ranges::find_if(all, [](const PastOrder* order) {
    Decimal traded;
    for (const TradeReport& trade : order->report.trades) traded += trade.quantity;
    return traded != order->report.executed;
  });
  return lacking == all.end() ? nullptr : *lacking;
}

std::vector<Posting> adopt(PastOrders& past, const MakeFill& make_fill) {
  if (past.starts_before_journal() && !past.has_own_strays()) skip_closed_position(past);
  if (!has_postings(past)) return {};
  std::vector<Posting> posted = answers_for_tracked(past);

  PastOrders::Numbered all = past.tracked();
  for (PastOrder* const stray : past.strays()) all.emplace_back(-std::ssize(all) - 1, stray);
  std::int64_t opened = past.starts_before_journal() ? past.strays().front()->number
                                                     : past.known().through.value_or(0);
  const auto find_order = [&](const PastOrder& order, OrderId id) {
    if (opens(order)) {
      // The daemon had nothing left then, whoever had sold it.
      UnmarkedSale sold = sales_between(past, std::exchange(opened, order.number), order.number);
      sold.left = Decimal();
      if (!sold.quantity.is_zero()) posted.emplace_back(sold);
    }
    posted.emplace_back(describe(past, order, id));
  };
  for (const auto& [number, traded] : trades_by_number(all)) {
    const auto& [id, order, trade] = traded;
    if (id < 0 && trade == &order->report.trades.front()) find_order(*order, id);
    posted.emplace_back(make_fill(id, *trade));
    if (trade == &order->report.trades.back() && has_ended_short(*order))
      posted.emplace_back(OrderCancelled{id});
  }
  if (const UnmarkedSale sold = settled_sales(past); !sold.quantity.is_zero())
    posted.emplace_back(sold);
  for (const auto& [id, order] : all) {
    if (id < 0 && order->report.trades.empty() && !order->report.has_ended())
      find_order(*order, id);
  }
  if (!past.strays().empty()) posted.emplace_back(levels(past));
  return posted;
}

}  // namespace lockstep::binance
