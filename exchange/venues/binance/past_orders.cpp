#include "exchange/venues/binance/past_orders.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "base/time/time.hpp"

namespace lockstep::binance {
namespace {

bool is_stop(const PastOrder& order) { return order.type.starts_with("STOP_LOSS"); }
bool rests_to_sell(const PastOrder& order) { return !order.buys && !order.report.has_ended(); }
bool rests_as_target(const PastOrder& order) {
  return rests_to_sell(order) && order.type.starts_with("LIMIT");
}

bool opens(const PastOrder& order) {
  return order.buys && OrderMark::purpose_of(order.report.client_id) == Purpose::opening;
}

/// The journal's number in the name of an order, or of its cancellation.
std::optional<OrderId> number_in(std::string_view name) {
  name = name.substr(0, name.rfind('-'));
  name = name.substr(name.rfind('-') + 1);
  return parse_integer(name.substr(0, name.find('c')));
}

bool is_same(const OrderTicket& ticket, const OrderReport& report) {
  return ticket.venue_id.empty() ? ticket.client_id == report.client_id
                                 : ticket.venue_id == report.id;
}

Decimal fee_in_coins(const PastOrder& purchase, const TradeReport& trade) {
  return purchase.report.symbol.starts_with(trade.fee_asset) ? trade.fee : Decimal();
}

/// What it has added to the coins beyond its first `booked`, after the fees taken from them. Of a
/// purchase, the trades after `until` are left out.
Decimal coins_from(const PastOrder& order, const Decimal& booked = {}, Millis until = end_of_time) {
  if (!order.buys) return booked - order.report.executed;
  Decimal coins = order.report.executed - booked;
  Decimal traded;
  for (const TradeReport& trade : order.report.trades) {
    const Decimal fee = fee_in_coins(order, trade);
    traded += trade.quantity;
    if (traded > booked) coins -= fee;
    if (trade.time > until) coins -= trade.quantity - fee;
  }
  return coins;
}

/// Whether a purchase had been placed by then, or a sale had ended.
bool counts_at(const PastOrder& order, Millis time) {
  return order.buys ? order.created <= time : order.report.has_ended() && order.updated <= time;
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

}  // namespace

bool has_exit(const std::vector<OrderTicket>& orders) {
  return std::ranges::count(orders, OrderRole::exit, &OrderTicket::role) > 0;
}

PastOrders::PastOrders(Known known, std::vector<PastOrder> orders)
    : known_(std::move(known)), orders_(std::move(orders)) {
  for (PastOrder& order : orders_) {
    const auto own = std::ranges::find_if(
        known_.followed, [&](const OrderTicket& ticket) { return is_same(ticket, order.report); });
    if (own != known_.followed.end()) {
      followed_.emplace_back(own->id, &order);
    } else if (is_stray(order)) {
      strays_.push_back(&order);
    }
  }
  if (!known_.through) skip_earlier_journals();

  if (const PastOrder* const other = find_other_daemons()) {
    second_stop_ = find_second_stop();
    of_other_daemon_ = other;
    strays_.clear();
  }
}

Decimal PastOrders::covered_by_followed() const {
  Decimal covered;
  for (const auto& [id, own] : followed_) {
    if (rests_to_sell(*own)) covered = std::max(covered, own->quantity);
  }
  return covered;
}

Decimal PastOrders::booked(OrderId followed) const {
  const auto filled = known_.filled.find(followed);
  return filled == known_.filled.end() ? Decimal() : filled->second;
}

/// The position, were none of it sold by hand. It includes what a resting order has partly sold.
Decimal PastOrders::held_at(Millis time) const {
  Decimal coins = known_.held;
  for (const auto& [id, own] : followed_) {
    if (counts_at(*own, time)) {
      coins += coins_from(*own, booked(id), time);
    } else if (!own->buys) {
      coins += booked(id);
    }
  }
  for (const PastOrder* stray : strays_) {
    if (!counts_at(*stray, time)) continue;
    if (opens(*stray)) coins = Decimal();
    coins += coins_from(*stray, {}, time);
  }
  return coins;
}

/// The whole lots of that which no order of the daemon's rested on.
Decimal PastOrders::uncovered_at(Millis time) const {
  Decimal covered;
  for (const PastOrder& order : orders_) {
    if (is_ours(order) && !order.buys && order.created <= time && !counts_at(order, time))
      covered = std::max(covered, order.quantity);
  }
  return std::max(held_at(time) - covered, Decimal())
      .truncated(Decimal::from(known_.instrument.lot.size()));
}

/// While the journal's stop or target rests, a later run of this daemon can only have added, or
/// sold at market what that order leaves over. For anything else it would have cancelled it first.
const PastOrder* PastOrders::find_other_daemons() const {
  const Decimal covered = covered_by_followed();
  if (covered.is_zero()) return nullptr;
  Decimal left_over = known_.held - covered;
  for (const auto& [id, own] : followed_) {
    if (!own->buys) left_over += coins_from(*own, booked(id));
  }
  for (const PastOrder* stray : strays_) {
    if (opens(*stray)) return stray;
    if (stray->buys) continue;
    if (stray->type != "MARKET" || stray->quantity > left_over) return stray;
    left_over -= stray->report.executed;
  }
  return nullptr;
}

bool PastOrders::is_stray(const PastOrder& order) const {
  const std::string& name = order.report.client_id;
  return order.number > known_.through && known_.mark.is_on(name) &&
         !known_.mark.is_from_this_run(name) && !known_.others.contains(order.number);
}

bool PastOrders::is_ours(const PastOrder& order) const {
  return known_.mark.is_on(order.report.client_id) ||
         std::ranges::count(followed_, &order, &Numbered::value_type::second) > 0;
}

/// Of what the bot did under earlier journals, only its last position can concern this one.
void PastOrders::skip_earlier_journals() {
  const OrderMark own_folder{known_.mark.folder, "-"};
  const auto is_this_folders = [&](const PastOrder* stray) {
    return own_folder.is_on(stray->report.client_id);
  };
  auto first = std::ranges::find_if(strays_, is_this_folders);
  has_own_strays_ = first != strays_.end();
  // A journal that has traded has adopted that already, unless a full disk kept that from it.
  if (known_.followed.empty() && (!has_own_strays_ || !opens(**first))) {
    const auto last = std::find_if(
        std::make_reverse_iterator(first), strays_.rend(), [&](const PastOrder* stray) {
          return opens(*stray) && (!stray->report.executed.is_zero() || !stray->report.has_ended());
        });
    starts_before_journal_ = last != strays_.rend();
    if (starts_before_journal_) first = std::prev(last.base());
  }
  strays_.erase(strays_.begin(), first);

  // The ids of journal format 2 do not say which bot's they are.
  const auto unknown = std::ranges::find_if(orders_, [&](const PastOrder& order) {
    const std::string& name = order.report.client_id;
    return rests_to_sell(order) && name.starts_with("ls-") && !OrderMark::purpose_of(name) &&
           !is_ours(order);
  });
  if (unknown != orders_.end()) of_other_daemon_ = &*unknown;
}

void PastOrders::skip_closed_position() {
  Decimal coins;
  double price = 0;
  for (const PastOrder* stray : strays_) {
    if (!stray->report.has_ended()) return;
    coins += coins_from(*stray);
    if (!stray->report.trades.empty()) price = stray->report.trades.back().price.to_double();
  }
  const UnmarkedSale settled = settled_sales();
  coins = std::max(coins - settled.quantity, std::min(coins, settled.left.value_or(coins)));
  const auto is_dust = [&](const Decimal& amount) {
    const double rest = known_.instrument.lot.down(std::abs(amount.to_double()));
    return rest == 0 || !known_.instrument.accepts(rest, price);
  };
  // A sale by hand of just that much is no coincidence.
  const auto sold = unsettled_sales();
  if (coins <= Decimal() || is_dust(coins) || (sold && is_dust(coins - sold->quantity)))
    strays_.clear();
}

bool PastOrders::may_lack_sale() const {
  const bool was_leaving = has_exit(known_.followed);
  // A partial exit is journalled along with the stop for the rest.
  if (!was_leaving && !covered_by_followed().is_zero()) return false;
  bool is_sale = was_leaving;
  Decimal covered;
  for (const PastOrder& order : orders_) {
    if (!is_ours(order)) continue;
    if (rests_to_sell(order)) covered = std::max(covered, order.quantity);
    is_sale = !order.buys;
  }
  const Decimal lot = Decimal::from(known_.instrument.lot.size());
  return is_sale && (known_.held - covered).truncated(lot) > Decimal();
}

bool PastOrders::strays_sell(const Decimal& quantity) const {
  Decimal sold;
  Decimal resting;
  for (const PastOrder* stray : strays_) {
    if (!stray->buys) sold += stray->report.executed;
    // A stop and a target rest on the same coins.
    if (rests_to_sell(*stray))
      resting = std::max(resting, stray->quantity - stray->report.executed);
  }
  return sold + resting + Decimal::from(known_.instrument.lot.size()) >= quantity;
}

/// Two daemons that follow one resting entry each put a stop on what it buys.
std::optional<OrderId> PastOrders::find_second_stop() const {
  const auto has_bought = [](const PastOrder* stray) {
    return stray->buys && !stray->report.executed.is_zero();
  };
  if (std::ranges::any_of(strays_, has_bought)) return std::nullopt;
  const auto first = std::ranges::find_if(
      strays_, [](const PastOrder* stray) { return rests_to_sell(*stray) && is_stop(*stray); });
  if (first == strays_.end()) return std::nullopt;
  for (const auto& [id, own] : followed_) {
    if (rests_to_sell(*own) && is_stop(*own) && (*first)->number < own->number) return id;
  }
  return std::nullopt;
}

std::int64_t PastOrders::last_id() const { return orders_.empty() ? 0 : orders_.back().number; }

const PastOrder* PastOrders::find(const OrderTicket& followed) const {
  const auto own = std::ranges::find(followed_, followed.id, &Numbered::value_type::first);
  return own == followed_.end() ? nullptr : own->second;
}

bool PastOrders::was_left_unsent(const OrderTicket& followed) const {
  if (!followed.venue_id.empty() || find(followed) != nullptr) return false;
  return std::ranges::any_of(strays_, [&](const PastOrder* stray) {
    const OrderReport& report = stray->report;
    // An earlier order whose cancellation went unanswered is in the history under a new name.
    return !report.has_ended() || !report.executed.is_zero() ||
           number_in(report.client_id).value_or(followed.id) >= followed.id;
  });
}

/// A purchase must be in the books before a sale by hand can put its coins in doubt.
bool PastOrders::has_postings() const {
  const auto has_bought = [&](const auto& own) {
    return own.second->buys && own.second->report.executed > booked(own.first);
  };
  return !strays_.empty() || (std::ranges::any_of(followed_, has_bought) && unsettled_sales());
}

PastOrder* PastOrders::lacking_trades() const {
  if (!has_postings()) return nullptr;
  std::vector<PastOrder*> all = strays_;
  for (const auto& own : followed_) all.push_back(own.second);
  const auto lacking = std::ranges::find_if(all, [](const PastOrder* order) {
    Decimal traded;
    for (const TradeReport& trade : order->report.trades) traded += trade.quantity;
    return traded != order->report.executed;
  });
  return lacking == all.end() ? nullptr : *lacking;
}

OrderFound PastOrders::describe(const PastOrder& stray, OrderId id) const {
  const OrderReport& report = stray.report;
  const auto purpose = OrderMark::purpose_of(report.client_id);
  const bool is_limit = stray.type.starts_with("LIMIT");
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
           .client_id =
               report.status == "CANCELED" ? report.client_id + "/" + report.id : report.client_id,
           .pair = known_.pair,
           .role = stray.buys ? OrderRole::entry : role,
           .quantity = stray.quantity,
           .price = price,
           .time = candle_open(stray.created, known_.timeframe),
           .is_limit = is_limit,
           .venue_id = report.id},
          purpose || !stray.buys ? std::optional(opens(stray)) : std::nullopt,
          starts_before_journal_ && &stray == strays_.front() ? dust_before_first() : Decimal()};
}

/// A position's orders sell the dust of earlier ones along with what it bought.
Decimal PastOrders::dust_before_first() const {
  Decimal dust;
  for (const PastOrder* sale : strays_) {
    if (sale->buys) continue;
    Decimal coins;
    for (const PastOrder* earlier : strays_) {
      // One that was still open, such as the other leg of a list, had not yet sold.
      if (earlier->number < sale->number && (earlier->buys || earlier->updated < sale->created))
        coins += coins_from(*earlier);
    }
    dust = std::max(dust, sale->quantity - coins);
  }
  return std::max(dust, dust_by_trades());
}

/// An entry may fill in parts and a partial exit follows its stop, so the order of the ids can hide
/// that dust. This is what each sale lacks when it is booked: at its first trade, or else last.
Decimal PastOrders::dust_by_trades() const {
  Decimal dust;
  Decimal coins;
  double price = 0;
  const auto book = [&](const PastOrder& sale) {
    const Decimal lacking = sale.quantity - coins;
    // More than dust would mean that two daemons sold the same coins.
    if (!known_.instrument.accepts(lacking.to_double(), price)) dust = std::max(dust, lacking);
  };
  Numbered numbered;
  for (PastOrder* const stray : strays_) numbered.emplace_back(0, stray);
  for (const auto& [number, traded] : trades_by_number(numbered)) {
    const auto& [id, order, trade] = traded;
    price = trade->price.to_double();
    if (!order->buys && trade == &order->report.trades.front()) book(*order);
    coins +=
        order->buys ? trade->quantity - fee_in_coins(*order, *trade) : Decimal() - trade->quantity;
  }
  for (const PastOrder* stray : strays_) {
    if (rests_to_sell(*stray) && stray->report.trades.empty()) book(*stray);
  }
  return dust;
}

LevelsFound PastOrders::levels() const {
  LevelsFound found{known_.pair};
  for (const auto& [id, own] : followed_) {
    if (rests_as_target(*own)) found.target = own->price;
  }
  for (const PastOrder* stray : strays_) {
    if (opens(*stray) && !stray->report.executed.is_zero()) found.stop = {};
    if (is_stop(*stray)) found.stop = stray->stop_price;
    if (rests_as_target(*stray)) found.target = stray->price;
  }
  return found;
}

std::vector<Posting> PastOrders::postings(const MakeFill& make_fill) {
  if (starts_before_journal_ && !has_own_strays_) skip_closed_position();
  if (!has_postings()) return {};
  std::vector<Posting> posted = answers_for_followed();

  Numbered all = followed_;
  for (PastOrder* const stray : strays_) all.emplace_back(-std::ssize(all) - 1, stray);
  std::int64_t opened =
      starts_before_journal_ ? strays_.front()->number : known_.through.value_or(0);
  const auto find_order = [&](const PastOrder& order, OrderId id) {
    if (opens(order)) {
      // The daemon had nothing left then, whoever had sold it.
      UnmarkedSale sold = sales_between(std::exchange(opened, order.number), order.number);
      sold.left = Decimal();
      if (!sold.quantity.is_zero()) posted.emplace_back(sold);
    }
    posted.emplace_back(describe(order, id));
  };
  for (const auto& [number, traded] : trades_by_number(all)) {
    const auto& [id, order, trade] = traded;
    if (id < 0 && trade == &order->report.trades.front()) find_order(*order, id);
    posted.emplace_back(make_fill(id, *trade));
    if (trade == &order->report.trades.back() && has_ended_short(*order))
      posted.emplace_back(OrderCancelled{id});
  }
  if (const UnmarkedSale sold = settled_sales(); !sold.quantity.is_zero())
    posted.emplace_back(sold);
  for (const auto& [id, order] : all) {
    if (id < 0 && order->report.trades.empty() && !order->report.has_ended())
      find_order(*order, id);
  }
  if (!strays_.empty()) posted.emplace_back(levels());
  return posted;
}

/// Whether each reached the venue, and the ends of those that have no fill to wait for.
std::vector<Posting> PastOrders::answers_for_followed() const {
  std::vector<Posting> posted;
  for (const OrderTicket& ticket : known_.followed) {
    if (const PastOrder* const order = find(ticket)) {
      posted.emplace_back(OrderAccepted{ticket.id, order->report.id});
      if (order->report.trades.empty() && has_ended_short(*order))
        posted.emplace_back(OrderCancelled{ticket.id});
    } else if (was_left_unsent(ticket)) {
      posted.emplace_back(OrderRejected{ticket.id, "it never reached the venue",
                                        OrderRejected::Why::never_arrived});
    }
  }
  return posted;
}

UnmarkedSale PastOrders::sales_between(std::int64_t after, std::int64_t before,
                                       const Decimal& accepted) const {
  UnmarkedSale sold{known_.pair};
  Millis opened = 0;
  Millis guarded_until = 0;
  const auto next = std::ranges::find(orders_, before, &PastOrder::number);
  const Millis end = next != orders_.end() && opens(*next) ? next->created - 1 : end_of_time;
  for (const PastOrder& order : orders_) {
    const OrderReport& report = order.report;
    if (is_ours(order)) {
      if (opens(order) && !report.trades.empty()) opened = report.trades.front().time;
      if (!order.buys)
        guarded_until = std::max(guarded_until, report.has_ended() ? order.updated : end_of_time);
      continue;
    }
    if (order.buys || order.number <= after || order.number >= before || order.updated < opened)
      continue;
    Decimal part = report.executed;
    if (order.updated < guarded_until) {
      // Only what the daemon's orders left over then, and have not sold or covered since.
      const Decimal uncovered = std::min(uncovered_at(order.updated), uncovered_at(end));
      part = std::min(part, uncovered - accepted - sold.quantity);
    }
    if (part <= Decimal()) continue;
    sold.quantity += part;
    sold.value += order.value * Decimal::from(part.to_double() / report.executed.to_double());
    sold.time = candle_open(order.updated, known_.timeframe);
  }
  return sold;
}

/// The id after which sales can concern the latest position.
std::int64_t PastOrders::last_opening() const {
  std::int64_t opened = known_.through.value_or(0);
  const auto count_in = [&](const PastOrder& order) {
    if (opens(order) && !order.report.executed.is_zero()) opened = std::max(opened, order.number);
  };
  for (const auto& [id, own] : followed_) count_in(*own);
  for (const PastOrder* stray : strays_) count_in(*stray);
  return opened;
}

/// The latest stop or target among the strays of that position.
const PastOrder* PastOrders::last_level() const {
  const PastOrder* last = nullptr;
  for (const PastOrder* stray : strays_) {
    if (!stray->buys && stray->type != "MARKET") last = stray;
  }
  return last != nullptr && last->number > last_opening() ? last : nullptr;
}

/// That order covered all that the daemon then held.
UnmarkedSale PastOrders::settled_sales() const {
  const PastOrder* const level = last_level();
  if (level == nullptr) return {};
  UnmarkedSale sold = sales_between(last_opening(), level->number);
  Decimal left = level->quantity;
  for (const PastOrder* stray : strays_) {
    // A partial exit is placed just after the stop for the rest.
    const bool is_beside = stray != level && !stray->buys && !level->report.has_ended();
    if (stray->number >= level->number && !is_beside) left += coins_from(*stray);
  }
  sold.left = std::max(left, Decimal());
  return sold;
}

std::optional<UnmarkedSale> PastOrders::unsettled_sales() const {
  const PastOrder* const level = last_level();
  const UnmarkedSale settled = settled_sales();
  const Decimal gone = held_at(end_of_time) - settled.left.value_or(Decimal());
  const Decimal accepted = std::clamp(gone, Decimal(), settled.quantity)
                               .truncated(Decimal::from(known_.instrument.lot.size()));
  const std::int64_t after = level != nullptr ? level->number : last_opening();
  UnmarkedSale sold = sales_between(std::max(after, known_.sales_through), last_id() + 1, accepted);
  sold.uncovered = uncovered_at(end_of_time) - accepted;
  return sold.quantity.is_zero() ? std::nullopt : std::optional(sold);
}

}  // namespace lockstep::binance
