#include "simulator/oanda/account/payloads.hpp"

#include <algorithm>
#include <span>

#include "simulator/oanda/names.hpp"

namespace lockstep::sim::oanda {

Json summary_json(const MatchingEngine& engine) {
  const double value = engine.balance().to_double() + engine.unrealized();
  const double used = engine.margin_used();
  return {{"id", simulated_account},
          {"currency", engine.currency()},
          {"balance", engine.balance().text()},
          {"NAV", as_money(value).text()},
          {"unrealizedPL", as_money(engine.unrealized()).text()},
          {"marginUsed", as_money(used).text()},
          {"marginAvailable", as_money(std::max(value - used, 0.0)).text()},
          {"marginCloseoutPercent", as_money(value > 0 ? used / 2 / value : 1).text()},
          {"openTradeCount", engine.trades().size()},
          {"pendingOrderCount", engine.pending().size()},
          {"hedgingEnabled", false},
          {"guaranteedStopLossOrderMode",
           engine.kind() == AccountKind::guaranteed_stops ? "REQUIRED" : "DISABLED"},
          {"lastTransactionID", std::to_string(engine.log().size())}};
}

Json trade_json(const MatchingEngine& engine, MatchingEngine::Id id) {
  const MatchingEngine::Trade& trade = engine.trades().at(id);
  const Json& fill = engine.log()[id - 1].json;
  Json json{{"id", fill.at("id")},
            {"instrument", fill.at("instrument")},
            {"price", trade.price.text()},
            {"openTime", fill.at("time")},
            {"state", "OPEN"},
            {"initialUnits", fill.at("tradeOpened").at("units")},
            {"currentUnits", trade.units.text()},
            {"realizedPL", trade.realized.text()},
            {"unrealizedPL", as_money(engine.unrealized(trade)).text()},
            {"financing", trade.financing.text()}};
  if (trade.stop != 0) json["stopLossOrder"] = order_json(engine, trade.stop);
  if (trade.target != 0) json["takeProfitOrder"] = order_json(engine, trade.target);
  return json;
}

Json trades_json(const MatchingEngine& engine) {
  Json list = Json::array();
  for (const auto& [id, trade] : engine.trades()) list.push_back(trade_json(engine, id));
  return list;
}

Json positions_json(const MatchingEngine& engine) {
  Json list = Json::array();
  for (int pair = 0; pair < std::ssize(engine.markets); ++pair) {
    Decimal units;
    Decimal value;
    double unrealized = 0;
    Json ids = Json::array();
    for (const auto& [id, trade] : engine.trades()) {
      if (trade.pair != pair) continue;
      units += trade.units;
      value += trade.units * trade.price;
      unrealized += engine.unrealized(trade);
      ids.push_back(std::to_string(id));
    }
    if (ids.empty()) continue;
    const Json held{{"units", units.text()},
                    {"averagePrice", Decimal::from(value.to_double() / units.to_double()).text()},
                    {"tradeIDs", ids},
                    {"unrealizedPL", as_money(unrealized).text()}};
    const Json none{{"units", "0"}, {"unrealizedPL", "0"}};
    const bool is_long = units > Decimal();
    list.push_back({{"instrument", engine.markets[pair].name},
                    {"long", is_long ? held : none},
                    {"short", is_long ? none : held}});
  }
  return list;
}

Json order_json(const MatchingEngine& engine, MatchingEngine::Id id) {
  Json order = engine.log()[id - 1].json;
  const std::string_view type = name_of(engine.log()[id - 1].type);
  order.update({{"type", type.substr(0, type.rfind("_ORDER"))},
                {"createTime", order.at("time")},
                {"state", "PENDING"}});
  for (const char* key : {"time", "accountID", "batchID", "reason"}) order.erase(key);
  if (engine.pending().contains(id)) return order;
  for (const Transaction& later : std::span(engine.log()).subspan(id)) {
    if (later.ends_order != id) continue;
    const bool is_fill = later.type == TransactionType::fill;
    order["state"] = is_fill ? "FILLED" : "CANCELLED";
    order[is_fill ? "fillingTransactionID" : "cancellingTransactionID"] = later.json.at("id");
    if (later.opens_trade) order["tradeOpenedID"] = later.json.at("id");
    break;
  }
  return order;
}

Json pending_json(const MatchingEngine& engine) {
  Json list = Json::array();
  for (const auto& [id, order] : engine.pending()) list.push_back(order_json(engine, id));
  return list;
}

Json receipt_json(const MatchingEngine& engine, MatchingEngine::Id first, const std::string& side) {
  using Type = TransactionType;
  static const std::map<Type, std::string> names{{Type::market_order, "Create"},
                                                 {Type::limit_order, "Create"},
                                                 {Type::fill, "Fill"},
                                                 {Type::cancel, "Cancel"},
                                                 {Type::market_reject, "Reject"},
                                                 {Type::limit_reject, "Reject"}};
  Json reply{{"relatedTransactionIDs", Json::array()},
             {"lastTransactionID", std::to_string(engine.log().size())}};
  for (const Transaction& transaction : std::span(engine.log()).subspan(first - 1)) {
    reply["relatedTransactionIDs"].push_back(transaction.json.at("id"));
    if (transaction.is_side_effect) continue;
    const Type type = transaction.type;
    std::string key = type == Type::stop_order ? "stopLossOrder" : "takeProfitOrder";
    if (names.contains(type)) key = (side.empty() ? "order" : side + "Order") + names.at(type);
    key += "Transaction";
    if (!reply.contains(key)) reply[key] = transaction.json;
  }
  return reply;
}

}  // namespace lockstep::sim::oanda
