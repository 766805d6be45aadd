#include "exchange/venues/binance/usdm/account_payloads.hpp"

#include <algorithm>

#include "exchange/venues/binance/payload.hpp"

namespace lockstep::binance::usdm {
namespace {

using gateway::ErrorCause;

ErrorCause cause_of_code(int code) {
  switch (code) {
    case -1006:
    case -1007:
      return ErrorCause::backlog;
    case -1008:
      return ErrorCause::overloaded;
    case bad_symbol:
      return ErrorCause::unknown_symbol;
    case -1122:
    case -4141:
      return ErrorCause::symbol_closed;
    case -2011:
      return ErrorCause::not_open;
    case -2013:
      return ErrorCause::not_found;
    case -2021:
      return ErrorCause::level_passed;
    case -4046:  // The margin mode is as asked already.
    case -4116:
      return ErrorCause::duplicate;
    default:
      return ErrorCause::other;
  }
}

/// Calls `read` for each row of a list, or for the one object that stands in its place.
template <class Read>
auto read_each(std::string_view body, const Read& read) {
  return read_json(body, [&](const json& reply) {
    std::vector<decltype(read(reply))> rows;
    for (const json& row : reply.is_array() ? reply : json::array({reply}))
      rows.push_back(read(row));
    return rows;
  });
}

template <class Read>
auto read_by_symbol(std::string_view body, const Read& read) {
  const auto rows = read_each(
      body, [&](const json& row) { return std::pair(text_of(row.at("symbol")), read(row)); });
  return std::map(rows.begin(), rows.end());
}

/// Some ids come as numbers and some as strings, which are empty where there is none yet.
std::int64_t optional_id(const json& object, const char* key) {
  const json value = object.value(key, json(""));
  if (!value.is_string()) return id_of(value);
  const auto id = text_of(value).empty() ? 0 : parse_integer(text_of(value));
  if (!id) throw BadPayload("an id is not a whole number");
  return *id;
}

Decimal optional_amount(const json& object, const char* key) {
  const json value = object.value(key, json());
  return value.is_null() || text_of(value).empty() ? Decimal() : signed_amount(value);
}

AccountTrade checked_trade(AccountTrade trade, bool is_maker) {
  if (trade.quantity.is_zero() || trade.price.is_zero()) throw BadPayload("a trade is empty");
  // Binance's own example gives a taker's fee a minus sign, and only a maker can get a rebate.
  if (!is_maker) trade.fee = std::max(trade.fee, Decimal() - trade.fee);
  return trade;
}

OrderDetails read_order_row(const json& row) {
  const std::int64_t number = id_of(row.at("orderId"));
  return {{text_of(row.at("symbol")), std::to_string(number), text_of(row.at("clientOrderId")),
           state_of(text_of(row.at("status"))), exact_amount(row.at("executedQty"))},
          number,
          row.at("side") == "BUY",
          exact_amount(row.at("origQty")),
          row.at("type") == "LIMIT" ? exact_amount(row.at("price")) : Decimal(),
          time_of(row.at(row.contains("time") ? "time" : "updateTime"))};
}

OrderUpdate read_order_update(const json& order) {
  const std::int64_t number = id_of(order.at("i"));
  const bool buys = order.at("S") == "BUY";
  OrderUpdate update{{{text_of(order.at("s")), std::to_string(number), text_of(order.at("c")),
                       state_of(text_of(order.at("X"))), exact_amount(order.at("z"))},
                      number,
                      buys,
                      exact_amount(order.at("q")),
                      order.at("o") == "LIMIT" ? exact_amount(order.at("p")) : Decimal(),
                      time_of(order.at("T"))}};
  if (order.at("x") != "TRADE") return update;
  const Decimal quantity = exact_amount(order.at("l"));
  const Decimal price = exact_amount(order.at("L"));
  const json asset = order.value("N", json());
  update.trade =
      checked_trade({{id_of(order.at("t")), update.order.time, quantity, price, quantity * price,
                      optional_amount(order, "n"), asset.is_string() ? text_of(asset) : ""},
                     number,
                     buys,
                     optional_amount(order, "rp")},
                    order.at("m").get<bool>());
  return update;
}

StopReport with_status(StopReport stop, std::string_view status) {
  using State = StopReport::State;
  if (status == "TRIGGERING" || status == "TRIGGERED") stop.state = State::firing;
  if (status == "FINISHED" || status == "REJECTED") stop.state = State::fired;
  if (status == "CANCELED" || status == "EXPIRED")
    stop.state = stop.child == 0 ? State::cancelled : State::fired;
  return stop;
}

StopReport read_stop_update(const json& stop) {
  const json failure = stop.value("rm", json());
  return with_status({.symbol = text_of(stop.at("s")),
                      .id = id_of(stop.at("aid")),
                      .client_id = text_of(stop.at("caid")),
                      .trigger = optional_amount(stop, "tp"),
                      .executed = optional_amount(stop, "aq"),
                      .child = optional_id(stop, "ai"),
                      .failure = failure.is_string() ? text_of(failure) : ""},
                     text_of(stop.at("X")));
}

std::optional<Payment::For> payment_of(std::string_view type) {
  if (type == "FUNDING_FEE" || type == "SPECIAL_FUNDING_FEE") return Payment::For::funding;
  if (type == "INSURANCE_CLEAR") return Payment::For::liquidation;
  return std::nullopt;
}

IncomeRow::OfTrade part_of_trade(std::string_view type) {
  // The misspelling is Binance's.
  if (type == "REALIZED_PNL" || type == "DELIVERED_SETTELMENT") return IncomeRow::OfTrade::profit;
  return type == "COMMISSION" ? IncomeRow::OfTrade::fee : IncomeRow::OfTrade::none;
}

AccountUpdate read_account_update(const json& event) {
  using Reason = AccountUpdate::Reason;
  const std::string& reason = text_of(event.at("a").at("m"));
  if (reason == "ORDER") return {Reason::order};
  return {payment_of(reason) ? Reason::payment : Reason::other, time_of(event.at("E"))};
}

}  // namespace

gateway::ErrorInfo classify_futures_error(const HttpResponse& reply) {
  constexpr int late_at_engine = -5028;
  const int code = parse_error(reply.body).code;
  gateway::ErrorInfo info = classify_error(reply);
  info.cause = cause_of_code(code);
  if (code == late_at_engine) info.retry_reason = gateway::RetryReason::timestamp;
  if (info.cause == ErrorCause::overloaded) info.is_refusal = true;
  // These two texts say that nothing was done. A proxy may use the same words, so the order is
  // still looked for, and only the wait is shorter.
  const auto says = [&](std::string_view words) {
    return reply.body.find(words) != std::string::npos;
  };
  if (reply.status == 503 && (says("Service Unavailable") || says("Internal error; unable")))
    info.cause = ErrorCause::overloaded;
  return info;
}

std::vector<OrderDetails> parse_order_details(std::string_view body) {
  return read_each(body, read_order_row);
}

std::vector<AccountTrade> parse_account_trades(std::string_view body) {
  return read_each(body, [](const json& row) {
    return checked_trade(
        {{id_of(row.at("id")), time_of(row.at("time")), exact_amount(row.at("qty")),
          exact_amount(row.at("price")), exact_amount(row.at("quoteQty")),
          signed_amount(row.at("commission")), text_of(row.at("commissionAsset"))},
         id_of(row.at("orderId")),
         row.at("side") == "BUY",
         signed_amount(row.at("realizedPnl"))},
        row.at("maker").get<bool>());
  });
}

std::vector<StopReport> parse_stops(std::string_view body) {
  return read_each(body, [](const json& row) {
    return with_status({.symbol = text_of(row.at("symbol")),
                        .id = id_of(row.at("algoId")),
                        .client_id = text_of(row.at("clientAlgoId")),
                        .trigger = optional_amount(row, "triggerPrice"),
                        .executed = optional_amount(row, "actualQty"),
                        .child = optional_id(row, "actualOrderId")},
                       text_of(row.at("algoStatus")));
  });
}

std::vector<IncomeRow> parse_income(std::string_view body) {
  return read_each(body, [](const json& row) {
    const std::string& type = text_of(row.at("incomeType"));
    const json& id = row.at("tranId");
    return IncomeRow{text_of(row.at("symbol")),
                     text_of(row.at("asset")),
                     type + ":" + (id.is_string() ? text_of(id) : std::to_string(id_of(id))),
                     time_of(row.at("time")),
                     signed_amount(row.at("income")),
                     payment_of(type),
                     part_of_trade(type),
                     optional_id(row, "tradeId")};
  });
}

AccountReport parse_wallet(std::string_view body) {
  return read_json(body, [](const json& rows) {
    AccountReport account;
    for (const json& row : list_of(rows)) {
      account.id = text_of(row.at("accountAlias"));
      account.balances[text_of(row.at("asset"))] = signed_amount(row.at("balance"));
    }
    return account;
  });
}

AccountModes parse_account_modes(std::string_view body) {
  return read_json(body, [](const json& reply) {
    return AccountModes{reply.value("canTrade", true), reply.at("dualSidePosition").get<bool>(),
                        reply.at("multiAssetsMargin").get<bool>()};
  });
}

std::map<std::string, MarginSettings> parse_margin_settings(std::string_view body) {
  return read_by_symbol(body, [](const json& row) {
    return MarginSettings{upper_case(text_of(row.at("marginType"))) != "ISOLATED",
                          row.at("leverage").get<double>()};
  });
}

std::map<std::string, VenuePosition> parse_positions(std::string_view body) {
  auto positions = read_by_symbol(body, [](const json& row) {
    return VenuePosition{signed_amount(row.at("positionAmt")),
                         exact_amount(row.at("entryPrice")).to_double(),
                         std::max(0.0, signed_amount(row.at("liquidationPrice")).to_double()),
                         optional_amount(row, "isolatedWallet").to_double()};
  });
  std::erase_if(positions, [](const auto& entry) { return entry.second.quantity.is_zero(); });
  return positions;
}

std::map<std::string, std::vector<MarginTier>> parse_brackets(std::string_view body) {
  return read_by_symbol(body, [](const json& row) {
    std::vector<MarginTier> tiers;
    for (const json& tier : list_of(row.at("brackets"))) {
      tiers.push_back({tier.at("notionalFloor").get<double>(), tier.at("notionalCap").get<double>(),
                       tier.at("maintMarginRatio").get<double>(), tier.at("cum").get<double>(),
                       tier.at("initialLeverage").get<double>()});
    }
    std::ranges::sort(tiers, {}, &MarginTier::floor);
    return tiers;
  });
}

double parse_coin_price(std::string_view body) {
  return read_json(
      body, [](const json& reply) { return exact_amount(reply.at("markPrice")).to_double(); });
}

std::string parse_listen_key(std::string_view body) {
  return read_json(body, [](const json& reply) { return text_of(reply.at("listenKey")); });
}

AccountFrame parse_account_frame(std::string_view text) {
  return read_json(text, [](const json& frame) -> AccountFrame {
    const json& event = frame.contains("data") ? frame.at("data") : frame;
    const std::string kind = event.value("e", "");
    if (kind == "ORDER_TRADE_UPDATE") return read_order_update(event.at("o"));
    if (kind == "ALGO_UPDATE") return read_stop_update(event.at("o"));
    if (kind == "ACCOUNT_UPDATE") return read_account_update(event);
    if (kind == "listenKeyExpired") return KeyExpired{};
    if (kind == "replaySync") return ReplaySynced{id_of(event.at("id"))};
    return OtherFrame{};
  });
}

}  // namespace lockstep::binance::usdm
