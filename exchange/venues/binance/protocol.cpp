#include "exchange/venues/binance/protocol.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "data/formats/rows/candle_check.hpp"
#include "exchange/venues/binance/payload.hpp"

namespace lockstep::binance {
namespace {

double amount_of(const json& value) {
  const auto number = parse_number(text_of(value));
  if (!number || *number < 0) throw BadPayload(excerpt(text_of(value)) + " is not an amount");
  return *number;
}

Candle checked(const Candle& candle) {
  if (const auto fault = candle_fault(candle)) throw BadPayload(*fault);
  return candle;
}

/// Keeps the lower of two upper limits, where 0 is no limit.
void lower_to(double& most, double limit) {
  if (limit > 0 && (most == 0 || limit < most)) most = limit;
}

double amount_or_zero(const json& filter, const std::string& key) {
  return filter.contains(key) ? amount_of(filter.at(key)) : 0;
}

/// PERCENT_PRICE has one band for both sides, and PERCENT_PRICE_BY_SIDE one for each.
void read_bands(const json& filter, Listing& listing) {
  const auto multiplier = [&](const std::string& side, const std::string& way) {
    return std::max(amount_or_zero(filter, "multiplier" + way),
                    amount_or_zero(filter, side + "Multiplier" + way));
  };
  listing.lowest_sale = std::max(listing.lowest_sale, multiplier("ask", "Down"));
  listing.lowest_purchase = std::max(listing.lowest_purchase, multiplier("bid", "Down"));
  lower_to(listing.highest_sale, multiplier("ask", "Up"));
  lower_to(listing.highest_purchase, multiplier("bid", "Up"));
}

void read_filters(const json& symbol, Listing& listing) {
  Instrument& instrument = listing.instrument;
  double lot = 0;
  for (const json& filter : list_of(symbol.at("filters"))) {
    const std::string& type = text_of(filter.at("filterType"));
    if (type == "PRICE_FILTER") {
      listing.min_price = amount_or_zero(filter, "minPrice");
      listing.max_price = amount_or_zero(filter, "maxPrice");
      instrument.tick = Step::of(amount_of(filter.at("tickSize")));
    } else if (type == "LOT_SIZE" || type == "MARKET_LOT_SIZE") {
      // Market orders must meet both filters, and either step may be 0.
      lot = std::max(lot, amount_of(filter.at("stepSize")));
      instrument.min_quantity = std::max(instrument.min_quantity, amount_of(filter.at("minQty")));
      lower_to(type == "LOT_SIZE" ? listing.max_resting_quantity : listing.max_quantity,
               amount_or_zero(filter, "maxQty"));
    } else if (type == "NOTIONAL" || type == "MIN_NOTIONAL") {
      instrument.min_value = std::max(instrument.min_value, amount_of(filter.at("minNotional")));
      lower_to(listing.max_value, amount_or_zero(filter, "maxNotional"));
    } else if (type.starts_with("PERCENT_PRICE")) {
      read_bands(filter, listing);
    } else if (type == "MAX_NUM_ALGO_ORDERS") {
      listing.max_stops = filter.value("maxNumAlgoOrders", 0);
    } else if (type == "MAX_ASSET") {
      const std::string& asset = text_of(filter.at("asset"));
      const double limit = amount_of(filter.at("limit"));
      if (asset == symbol.value("baseAsset", "")) lower_to(listing.max_resting_quantity, limit);
      if (asset == symbol.value("quoteAsset", "")) lower_to(listing.max_value, limit);
    }
  }
  instrument.lot = Step::of(lot);
  lower_to(listing.max_quantity, listing.max_resting_quantity);
}

Listing read_listing(const json& symbol) {
  const std::string& status = text_of(symbol.at("status"));
  const json types = symbol.value("orderTypes", json::array());
  const auto has_type = [&](const char* type) {
    return std::ranges::count(list_of(types), json(type)) > 0;
  };
  const char* if_trading =
      symbol.value("isSpotTradingAllowed", true) ? "" : "closed to spot trading";
  Listing listing{.closed_as = status == "TRADING" ? if_trading : excerpt(status),
                  .market_stops = has_type("STOP_LOSS"),
                  .limit_stops = has_type("STOP_LOSS_LIMIT"),
                  .linked_orders = symbol.value("ocoAllowed", false)};
  read_filters(symbol, listing);
  return listing;
}

std::vector<RateLimit> read_limits(const json& entries) {
  static const std::map<std::string, Millis> units{{"SECOND", millis_per_second},
                                                   {"MINUTE", millis_per_minute},
                                                   {"HOUR", millis_per_hour},
                                                   {"DAY", millis_per_day}};
  static const std::map<std::string, std::pair<RateLimit::Of, const char*>> kinds{
      {"REQUEST_WEIGHT", {RateLimit::Of::weight, "used-weight"}},
      {"ORDERS", {RateLimit::Of::orders, "order-count"}},
      {"RAW_REQUESTS", {RateLimit::Of::requests, "raw-requests"}}};
  std::vector<RateLimit> limits;
  for (const json& entry : list_of(entries)) {
    const auto kind = kinds.find(entry.value("rateLimitType", ""));
    const auto unit = units.find(entry.value("interval", ""));
    const int count = entry.value("intervalNum", 0);
    if (kind == kinds.end() || unit == units.end() || count <= 0) continue;
    const auto [counts, header] = kind->second;
    limits.push_back(
        {counts, count * unit->second, entry.at("limit").get<std::int64_t>(),
         lower_case(fmt::format("x-mbx-{}-{}{}", header, count, unit->first.front()))});
  }
  return limits;
}

KlineFrame read_kline(const json& kline) {
  const Candle candle{time_of(kline.at("t")),   amount_of(kline.at("o")), amount_of(kline.at("h")),
                      amount_of(kline.at("l")), amount_of(kline.at("c")), amount_of(kline.at("v"))};
  const bool closed = kline.at("x").get<bool>();
  return {text_of(kline.at("s")), text_of(kline.at("i")), closed ? checked(candle) : candle,
          closed};
}

QuoteFrame read_quote(const json& symbol, const json& bid, const json& ask) {
  QuoteFrame quote{text_of(symbol), amount_of(bid), amount_of(ask)};
  if (quote.is_empty()) return quote;
  if (!is_price(quote.bid) || !is_price(quote.ask)) throw BadPayload("a price is out of range");
  if (quote.bid > quote.ask) throw BadPayload("the bid is above the ask");
  return quote;
}

}  // namespace

std::string symbol_of(std::string_view pair) {
  std::string symbol = upper_case(pair);
  std::erase(symbol, '/');
  return symbol;
}

std::string kline_stream(std::string_view symbol, Millis timeframe) {
  return fmt::format("{}@kline_{}", lower_case(symbol), format_duration(timeframe));
}

std::string quote_stream(std::string_view symbol) { return lower_case(symbol) + "@bookTicker"; }

std::string json_list(const std::vector<std::string>& names) {
  return json(names).dump(-1, ' ', false, json::error_handler_t::replace);
}

ExchangeInfo parse_exchange_info(std::string_view body) {
  return read_json(body, [](const json& reply) {
    ExchangeInfo info{.limits = read_limits(reply.value("rateLimits", json::array()))};
    for (const json& symbol : list_of(reply.at("symbols"))) {
      info.symbols[text_of(symbol.at("symbol"))] = read_listing(symbol);
    }
    return info;
  });
}

VenueRules ExchangeInfo::rules_for(const std::vector<std::string>& pairs) const {
  VenueRules rules{.limits = limits};
  for (const std::string& pair : pairs) {
    const auto found = symbols.find(symbol_of(pair));
    rules.pairs.push_back(found == symbols.end() ? Listing::unlisted() : found->second);
  }
  return rules;
}

MarketClock parse_time_reply(std::string_view body) {
  return read_json(body, [](const json& reply) {
    MarketClock clock{.now = time_of(reply.at("serverTime")), .replay = reply.contains("replay")};
    if (clock.replay) {
      const json& speed = reply.at("replay").at("speed");
      clock.speed = speed == "max" ? 0 : std::max(0.0, speed.get<double>());
    }
    return clock;
  });
}

std::vector<Candle> parse_klines(std::string_view body) {
  return read_json(body, [](const json& rows) {
    std::vector<Candle> candles;
    for (const json& row : list_of(rows)) {
      const Candle candle =
          checked({time_of(row.at(0)), amount_of(row.at(1)), amount_of(row.at(2)),
                   amount_of(row.at(3)), amount_of(row.at(4)), amount_of(row.at(5))});
      if (!candles.empty() && candle.time <= candles.back().time) {
        throw BadPayload("the klines are out of order");
      }
      candles.push_back(candle);
    }
    return candles;
  });
}

std::vector<QuoteFrame> parse_book_tickers(std::string_view body) {
  return read_json(body, [](const json& tickers) {
    std::vector<QuoteFrame> quotes;
    for (const json& one : list_of(tickers))
      quotes.push_back(read_quote(one.at("symbol"), one.at("bidPrice"), one.at("askPrice")));
    return quotes;
  });
}

ErrorReply parse_error(std::string_view body) {
  const json reply = parse_payload(body);
  const auto code = reply.find("code");
  const auto message = reply.find("msg");
  if (code == reply.end() || !code->is_number_integer()) return {};
  return {code->get<int>(),
          message != reply.end() && message->is_string() ? text_of(*message) : ""};
}

std::string describe_refusal(const HttpResponse& reply) {
  std::string_view meaning;
  if (reply.status == 403) meaning = " (blocked by its firewall)";
  if (reply.status == 418) meaning = " (this address is banned for a while)";
  if (reply.status == 429) meaning = " (too many requests)";
  if (reply.status == 451) meaning = " (it does not serve this region)";
  const ErrorReply error = parse_error(reply.body);
  return fmt::format("HTTP {}{}: {}{}", reply.status, meaning,
                     error.code == 0 ? "" : fmt::format("code {}, ", error.code),
                     excerpt(error.code == 0 ? reply.body : error.message));
}

Frame parse_frame(std::string_view text) {
  return read_json(text, [](const json& frame) -> Frame {
    const json& data = frame.contains("stream") ? frame.at("data") : frame;
    if (!data.is_object()) throw BadPayload("it is not an object");
    if (data.contains("error") || data.contains("code")) throw BadPayload("it reports an error");
    // A bookTicker payload is the one that does not name its event.
    if (!data.contains("e")) {
      if (!data.contains("b")) return OtherFrame{};
      return read_quote(data.at("s"), data.at("b"), data.at("a"));
    }

    const std::string& event = text_of(data.at("e"));
    if (event == "kline") return read_kline(data.at("k"));
    if (event == "serverShutdown") return ShutdownFrame{};
    if (event == "replayStep") return ReplayStep{time_of(data.at("E")), data.at("x").get<bool>()};
    return OtherFrame{};
  });
}

}  // namespace lockstep::binance
