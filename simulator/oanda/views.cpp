#include "simulator/oanda/views.hpp"

#include <algorithm>
#include <span>

#include "simulator/oanda/refusal.hpp"

namespace lockstep::oanda {

Json summary_json(const MatchingEngine& books) {
  const double value = books.balance().to_double() + books.unrealized();
  const double used = books.margin_used();
  return {{"id", simulated_account},
          {"currency", books.currency()},
          {"balance", books.balance().text()},
          {"NAV", as_money(value).text()},
          {"unrealizedPL", as_money(books.unrealized()).text()},
          {"marginUsed", as_money(used).text()},
          {"marginAvailable", as_money(std::max(value - used, 0.0)).text()},
          {"marginCloseoutPercent", as_money(value > 0 ? used / 2 / value : 1).text()},
          {"openTradeCount", books.trades().size()},
          {"pendingOrderCount", books.pending().size()},
          {"hedgingEnabled", false},
          {"guaranteedStopLossOrderMode",
           books.kind() == sim::AccountKind::guaranteed_stops ? "REQUIRED" : "DISABLED"},
          {"lastTransactionID", std::to_string(books.log().size())}};
}

Json trade_json(const MatchingEngine& books, MatchingEngine::Id id) {
  const MatchingEngine::Trade& trade = books.trades().at(id);
  const Json& fill = books.log()[id - 1];
  Json json{{"id", fill.at("id")},
            {"instrument", fill.at("instrument")},
            {"price", trade.price.text()},
            {"openTime", fill.at("time")},
            {"state", "OPEN"},
            {"initialUnits", fill.at("tradeOpened").at("units")},
            {"currentUnits", trade.units.text()},
            {"realizedPL", trade.realized.text()},
            {"unrealizedPL", as_money(books.unrealized(trade)).text()},
            {"financing", trade.financing.text()}};
  if (trade.stop != 0) json["stopLossOrder"] = order_json(books, trade.stop);
  if (trade.target != 0) json["takeProfitOrder"] = order_json(books, trade.target);
  return json;
}

Json trades_json(const MatchingEngine& books) {
  Json list = Json::array();
  for (const auto& [id, trade] : books.trades()) list.push_back(trade_json(books, id));
  return list;
}

Json positions_json(const MatchingEngine& books) {
  Json list = Json::array();
  for (int pair = 0; pair < std::ssize(books.markets); ++pair) {
    Decimal units;
    Decimal value;
    double unrealized = 0;
    Json ids = Json::array();
    for (const auto& [id, trade] : books.trades()) {
      if (trade.pair != pair) continue;
      units += trade.units;
      value += trade.units * trade.price;
      unrealized += books.unrealized(trade);
      ids.push_back(std::to_string(id));
    }
    if (ids.empty()) continue;
    const Json held{{"units", units.text()},
                    {"averagePrice", Decimal::from(value.to_double() / units.to_double()).text()},
                    {"tradeIDs", ids},
                    {"unrealizedPL", as_money(unrealized).text()}};
    const Json none{{"units", "0"}, {"unrealizedPL", "0"}};
    const bool is_long = units > Decimal();
    list.push_back({{"instrument", books.markets[pair].name},
                    {"long", is_long ? held : none},
                    {"short", is_long ? none : held}});
  }
  return list;
}

Json order_json(const MatchingEngine& books, MatchingEngine::Id id) {
  Json order = books.log()[id - 1];
  const std::string type = order.at("type");
  order.update({{"type", type.substr(0, type.rfind("_ORDER"))},
                {"createTime", order.at("time")},
                {"state", "PENDING"}});
  for (const char* key : {"time", "accountID", "batchID", "reason"}) order.erase(key);
  if (books.pending().contains(id)) return order;
  for (const Json& later : std::span(books.log()).subspan(id)) {
    if (later.value("orderID", Json()) != order.at("id")) continue;
    const bool is_fill = later.at("type") == "ORDER_FILL";
    order["state"] = is_fill ? "FILLED" : "CANCELLED";
    order[is_fill ? "fillingTransactionID" : "cancellingTransactionID"] = later.at("id");
    if (later.contains("tradeOpened")) order["tradeOpenedID"] = later.at("id");
    break;
  }
  return order;
}

Json pending_json(const MatchingEngine& books) {
  Json list = Json::array();
  for (const auto& [id, order] : books.pending()) list.push_back(order_json(books, id));
  return list;
}

Json receipt_json(const MatchingEngine& books, MatchingEngine::Id first, const std::string& side) {
  static const std::map<std::string, std::string> names{{"MARKET_ORDER", "Create"},
                                                        {"LIMIT_ORDER", "Create"},
                                                        {"ORDER_FILL", "Fill"},
                                                        {"ORDER_CANCEL", "Cancel"},
                                                        {"MARKET_ORDER_REJECT", "Reject"},
                                                        {"LIMIT_ORDER_REJECT", "Reject"}};
  Json reply{{"relatedTransactionIDs", Json::array()},
             {"lastTransactionID", std::to_string(books.log().size())}};
  for (const Json& transaction : std::span(books.log()).subspan(first - 1)) {
    reply["relatedTransactionIDs"].push_back(transaction.at("id"));
    const std::string reason = transaction.value("reason", "");
    if (reason == "ON_FILL" || reason == "LINKED_TRADE_CLOSED" ||
        reason == "CLIENT_REQUEST_REPLACED")
      continue;
    const std::string type = transaction.at("type");
    std::string key = type == "STOP_LOSS_ORDER" ? "stopLossOrder" : "takeProfitOrder";
    if (names.contains(type)) key = (side.empty() ? "order" : side + "Order") + names.at(type);
    key += "Transaction";
    if (!reply.contains(key)) reply[key] = transaction;
  }
  return reply;
}

}  // namespace lockstep::oanda
