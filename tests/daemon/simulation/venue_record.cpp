#include "daemon/simulation/venue_record.hpp"

#include <algorithm>
#include <cmath>

#include "base/json.hpp"
#include "daemon/simulation/margin_audit.hpp"
#include "data/pair.hpp"
#include "exchange/venues/binance/protocol.hpp"
#include "exchange/venues/oanda/protocol.hpp"

namespace lockstep::test {
namespace {

double number_in(const Json& object, const char* key) { return amount(object, key).to_double(); }

/// Returns the coins that the open orders rest on.
Decimal note_open_orders(const std::map<std::int64_t, Json>& orders, VenueRecord& record) {
  Decimal pledged;
  std::set<std::int64_t> lists;
  for (const auto& [id, order] : orders) {
    if (!is_open(order)) continue;
    const Decimal left = amount(order, "origQty") - amount(order, "executedQty");
    if (order.at("side") == "BUY") {
      record.without_stop += left;
      continue;
    }
    const std::int64_t list = order.at("orderListId");
    if (list < 0 || lists.insert(list).second) pledged += left;
    if (order.at("type").get<std::string>().starts_with("STOP_LOSS"))
      record.stops.push_back({0, -left.to_double(), number_in(order, "stopPrice")});
  }
  return pledged;
}

VenueRecord spot_record(const AskVenue& ask, const std::string& pair,
                        const std::optional<Decimal>& shared) {
  constexpr double most_dust_value = 20;
  VenueRecord record;
  std::map<std::int64_t, Json> orders;
  for (const Json& order : rows_of(ask, "allOrders", pair)) {
    const std::string name = order.at("clientOrderId");
    if (name == "mine") continue;
    orders[order.at("orderId")] = order;
    if (is_open(order) || !amount(order, "executedQty").is_zero())
      record.client_ids.push_back(name);
  }
  Decimal coins = shared.value_or(Decimal());
  std::set<std::int64_t> begun;
  for (const Json& trade : rows_of(ask, "myTrades", pair)) {
    const std::string name = orders.at(trade.at("orderId")).at("clientOrderId");
    const bool buys = trade.at("isBuyer");
    const double price = number_in(trade, "price");
    const bool opens = begun.insert(trade.at("orderId").get<std::int64_t>()).second && buys &&
                       name.at(name.rfind('-') + 1) == 'o' && name.starts_with("ls-");
    if (opens && !shared && coins.to_double() * price > most_dust_value)
      record.faults.push_back(
          fmt::format("doubled: {} opens a position beside {}", name, coins.text()));
    coins += coins_of(trade, base_asset(pair));
    if (coins < Decimal()) record.faults.push_back(name + " has sold the operator's coins");
    record.deals.push_back({candle_open(trade.at("time"), millis_per_hour),
                            (buys ? 1 : -1) * number_in(trade, "qty"), price});
  }
  coins -= note_open_orders(orders, record);
  record.without_stop += coins;
  if (coins < Decimal())
    record.faults.push_back("open orders would sell the operator's coins in " + pair);
  return record;
}

VenueRecord margin_record(const AskVenue& ask, const std::string& pair, bool opens_once) {
  VenueRecord record;
  const std::string instrument = oanda::instrument_of(pair);
  Decimal units;
  for (const Json& one : transactions_of(ask)) {
    if (one.at("type") != "ORDER_FILL" || one.at("instrument") != instrument) continue;
    const std::string name = one.value("clientOrderID", "");
    if (name.starts_with("ls-")) {
      record.client_ids.push_back(name);
      if (opens_once && name.at(name.rfind('-') + 1) == 'o' && !units.is_zero())
        record.faults.push_back(
            fmt::format("doubled: {} opens a position beside {}", name, units.text()));
    }
    units += amount(one, "units");
    record.deals.push_back(
        {candle_open(oanda::time_of(one.at("time").get<std::string>()), millis_per_hour),
         number_in(one, "units"), number_in(one, "price")});
  }
  const Json account = ask("").at("account");
  for (const Json& trade : account.at("trades")) {
    if (trade.at("instrument") == instrument && trade.contains("stopLossOrder")) {
      record.stops.push_back(
          {0, -number_in(trade, "currentUnits"), number_in(trade.at("stopLossOrder"), "price")});
    }
  }
  return record;
}

/// Whether one order or two make a sale can depend on how soon the news of a fill comes.
std::vector<Deal> joined(const std::vector<Deal>& deals) {
  std::vector<Deal> whole;
  for (const Deal& deal : deals) {
    if (!whole.empty() && whole.back().candle == deal.candle && whole.back().price == deal.price &&
        whole.back().quantity * deal.quantity > 0) {
      whole.back().quantity += deal.quantity;
    } else {
      whole.push_back(deal);
    }
  }
  return whole;
}

std::string describe_deal(const std::vector<Deal>& deals, std::size_t index) {
  if (index >= deals.size()) return "none";
  const Deal& deal = deals[index];
  return fmt::format("{} at {} in {}", deal.quantity, deal.price, format_time(deal.candle));
}

}  // namespace

VenueRecord record_of(const AskVenue& ask, const std::string& pair, bool on_margin,
                      const std::optional<Decimal>& shared) {
  return on_margin ? margin_record(ask, pair, !shared) : spot_record(ask, pair, shared);
}

std::string compare_deals(const std::vector<Deal>& made, const std::vector<Deal>& expected,
                          double lot) {
  const std::vector<Deal> deals = joined(made);
  const std::vector<Deal> unbroken = joined(expected);
  const auto is_alike = [&](const Deal& one, const Deal& other) {
    return one.candle == other.candle && one.price == other.price &&
           one.quantity * other.quantity > 0 &&
           std::abs(one.quantity - other.quantity) <= 5.5 * lot;
  };
  const auto index = static_cast<std::size_t>(std::ranges::mismatch(deals, unbroken, is_alike).in1 -
                                              deals.begin());
  if (index == deals.size() && index == unbroken.size()) return "";
  return fmt::format("{}, where an unbroken run has {}", describe_deal(deals, index),
                     describe_deal(unbroken, index));
}

}  // namespace lockstep::test
