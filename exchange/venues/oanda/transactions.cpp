#include "exchange/venues/oanda/transactions.hpp"

#include <map>

#include "base/text.hpp"
#include "exchange/core/payload.hpp"
#include "exchange/venues/oanda/protocol.hpp"

namespace lockstep::oanda {
namespace {

using nlohmann::json;
using Kind = Transaction::Kind;

TransactionId id_in(const json& value) {
  const auto id = parse_integer(text_of(value));
  if (!id || *id < 0) throw BadPayload("an id is not a number");
  return *id;
}

Decimal amount_in(const json& value) {
  const auto amount = Decimal::parse(text_of(value));
  if (!amount) throw BadPayload("an amount is not a number");
  return *amount;
}

Decimal amount_or_zero(const json& object, const char* key) {
  return object.contains(key) ? amount_in(object.at(key)) : Decimal();
}

Decimal size_in(const json& value) {
  const Decimal units = amount_in(value);
  return units < Decimal() ? Decimal() - units : units;
}

const json::array_t& list_or_none(const json& object, const char* key) {
  static const json::array_t none;
  return object.contains(key) ? list_of(object.at(key)) : none;
}

std::string client_id_in(const json& order) {
  return order.value(json::json_pointer("/clientExtensions/id"), "");
}

void read_fill(const json& fill, Transaction& result) {
  const auto part_in = [&](const json& part) {
    // Older payloads have only the fill's price.
    return TradePart{id_in(part.at("tradeID")),
                     fill.at("instrument"),
                     size_in(part.at("units")),
                     amount_in((part.contains("price") ? part : fill).at("price")),
                     amount_or_zero(part, "realizedPL"),
                     amount_or_zero(part, "financing")};
  };
  if (fill.contains("tradeOpened")) result.opened = part_in(fill.at("tradeOpened"));
  for (const json& part : list_or_none(fill, "tradesClosed")) result.parts.push_back(part_in(part));
  if (fill.contains("tradeReduced")) result.parts.push_back(part_in(fill.at("tradeReduced")));
  result.commission = amount_or_zero(fill, "commission");
  const auto rate = [&](const std::string& way) {
    const json::json_pointer newer("/homeConversionFactors/" + way + "QuoteHome/factor");
    const std::string older = way + "QuoteHomeConversionFactor";
    if (fill.contains(newer)) return amount_in(fill.at(newer)).to_double();
    return fill.contains(older) ? amount_in(fill.at(older)).to_double() : undefined;
  };
  result.gain_rate = rate("gain");
  result.loss_rate = rate("loss");
}

void read_financing(const json& daily, Transaction& result) {
  for (const json& position : list_or_none(daily, "positionFinancings")) {
    const json::array_t& trades = list_or_none(position, "openTradeFinancings");
    if (trades.empty()) {
      result.parts.push_back({.instrument = position.at("instrument"),
                              .financing = amount_in(position.at("financing"))});
    }
    for (const json& trade : trades) {
      result.parts.push_back({.trade = id_in(trade.at("tradeID")),
                              .instrument = position.at("instrument"),
                              .financing = amount_in(trade.at("financing"))});
    }
  }
}

Transaction transaction_in(const json& one) {
  static const std::map<std::string, Kind> kinds{
      {"MARKET_ORDER", Kind::order},         {"LIMIT_ORDER", Kind::order},
      {"STOP_LOSS_ORDER", Kind::stop},       {"TAKE_PROFIT_ORDER", Kind::target},
      {"MARKET_ORDER_REJECT", Kind::reject}, {"LIMIT_ORDER_REJECT", Kind::reject},
      {"ORDER_CANCEL", Kind::cancel},        {"ORDER_FILL", Kind::fill},
      {"DAILY_FINANCING", Kind::financing}};
  Transaction result{.id = id_in(one.at("id"))};
  const auto kind = kinds.find(one.at("type"));
  if (kind == kinds.end()) return result;
  result.kind = kind->second;
  result.time = time_of(text_of(one.at("time")));
  result.reason = one.value(result.kind == Kind::reject ? "rejectReason" : "reason", "");
  const bool is_outcome = result.kind == Kind::cancel || result.kind == Kind::fill;
  result.order = is_outcome ? id_in(one.at("orderID")) : result.id;
  result.client_id = is_outcome ? one.value("clientOrderID", "") : client_id_in(one);
  if (result.kind == Kind::stop || result.kind == Kind::target)
    result.trade = id_in(one.at("tradeID"));
  if (!is_outcome && result.kind != Kind::reject) result.price = amount_or_zero(one, "price");
  if (result.kind == Kind::order || result.kind == Kind::fill)
    result.units = amount_or_zero(one, "units");
  result.instrument = one.value("instrument", "");
  if (result.kind == Kind::order && result.reason == "TRADE_CLOSE" && one.contains("tradeClose"))
    result.trade = id_in(one.at("tradeClose").at("tradeID"));
  if (result.kind == Kind::fill) read_fill(one, result);
  if (result.kind == Kind::financing) read_financing(one, result);
  return result;
}

}  // namespace

TransactionPage parse_transactions(std::string_view body) {
  return read_json(body, [](const json& reply) {
    TransactionPage page{.last = id_in(reply.at("lastTransactionID"))};
    for (const json& one : list_of(reply.at("transactions")))
      page.transactions.push_back(transaction_in(one));
    return page;
  });
}

TransactionId parse_transaction_line(std::string_view line) {
  return read_json(line, [](const json& message) {
    return id_in(message.at(message.at("type") == "HEARTBEAT" ? "lastTransactionID" : "id"));
  });
}

Snapshot parse_snapshot(std::string_view body) {
  return read_json(body, [](const json& reply) {
    const json& account = reply.at("account");
    Snapshot snapshot{account.at("id"), account.at("currency"), amount_in(account.at("balance")),
                      id_in(reply.at("lastTransactionID"))};
    for (const json& trade : list_or_none(account, "trades")) {
      snapshot.trades.push_back(
          {id_in(trade.at("id")), trade.at("instrument"), size_in(trade.at("currentUnits"))});
    }
    for (const json& order : list_or_none(account, "orders"))
      snapshot.pending[id_in(order.at("id"))] = client_id_in(order);
    snapshot.needs_guaranteed_stops =
        account.value("guaranteedStopLossOrderMode", "") == "REQUIRED";
    return snapshot;
  });
}

Receipt parse_receipt(std::string_view body) {
  return read_json(body, [](const json& reply) {
    const json::json_pointer order("/orderCreateTransaction/id");
    return Receipt{reply.contains(order) ? id_in(reply.at(order)) : 0,
                   id_in(reply.at("lastTransactionID"))};
  });
}

std::string describe_refusal(std::string_view body) {
  const json reply = parse_payload(body);
  const bool has_code = reply.contains("errorCode") && reply.at("errorCode").is_string();
  return without_keys((has_code ? excerpt(text_of(reply.at("errorCode"))) + ", " : "") +
                      describe_error(body));
}

std::string order_body(const OrderTicket& order, std::string_view instrument, const Step& tick) {
  constexpr double most_slippage = 0.005;
  const bool is_entry = order.role == OrderRole::entry;
  json body{{"type", order.is_limit ? "LIMIT" : "MARKET"},
            {"instrument", instrument},
            {"units", (order.buys() ? "" : "-") + order.quantity.text()},
            {"timeInForce", order.is_limit ? "GTC" : "FOK"},
            {"positionFill", is_entry ? "OPEN_ONLY" : "REDUCE_ONLY"},
            {"clientExtensions", {{"id", order.client_id}}}};
  if (order.is_limit) {
    body["price"] = order.price.text();
  } else if (is_entry) {
    const double worst = order.price.to_double() * (1 + order.side * most_slippage);
    body["priceBound"] = Decimal::from(tick.toward(-order.side, worst)).text();
  }
  if (is_entry && !order.stop.is_zero()) {
    body["stopLossOnFill"] = {{"price", order.stop.text()}, {"timeInForce", "GTC"}};
  }
  return json{{"order", body}}.dump();
}

std::string close_body(const Decimal& units) { return json{{"units", units.text()}}.dump(); }

std::string level_body(OrderRole role, const Decimal& price) {
  const json level =
      price.is_zero() ? json() : json{{"price", price.text()}, {"timeInForce", "GTC"}};
  return json{{role == OrderRole::stop ? "stopLoss" : "takeProfit", level}}.dump();
}

}  // namespace lockstep::oanda
