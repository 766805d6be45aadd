#include "exchange/binance/protocol.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "exchange/binance/payload.hpp"
#include "exchange/data/candle_check.hpp"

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

void read_filters(const json& filters, Listing& listing) {
  Instrument& instrument = listing.instrument;
  double lot = 0;
  for (const json& filter : list_of(filters)) {
    const std::string& type = text_of(filter.at("filterType"));
    const auto or_zero = [&](const char* key) {
      return filter.contains(key) ? amount_of(filter.at(key)) : 0;
    };
    if (type == "PRICE_FILTER") {
      listing.min_price = or_zero("minPrice");
      instrument.tick = Step::of(amount_of(filter.at("tickSize")));
    } else if (type == "LOT_SIZE" || type == "MARKET_LOT_SIZE") {
      // Market orders must meet both, and either may be 0.
      lot = std::max(lot, amount_of(filter.at("stepSize")));
      instrument.min_quantity = std::max(instrument.min_quantity, amount_of(filter.at("minQty")));
      const double most = or_zero("maxQty");
      if (most > 0 && (listing.max_quantity == 0 || most < listing.max_quantity)) {
        listing.max_quantity = most;
      }
    } else if (type == "NOTIONAL" || type == "MIN_NOTIONAL") {
      instrument.min_value = std::max(instrument.min_value, amount_of(filter.at("minNotional")));
      if (type == "NOTIONAL") listing.max_value = or_zero("maxNotional");
    } else if (type.starts_with("PERCENT_PRICE")) {
      listing.lowest_sale =
          std::max({listing.lowest_sale, or_zero("multiplierDown"), or_zero("askMultiplierDown")});
    }
  }
  instrument.lot = Step::of(lot);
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
  read_filters(symbol.at("filters"), listing);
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

Frame read_quote(const json& data) {
  QuoteFrame quote{text_of(data.at("s")), amount_of(data.at("b")), amount_of(data.at("a"))};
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

std::vector<std::vector<std::string>> in_batches(const std::vector<std::string>& names,
                                                 std::size_t size) {
  std::vector<std::vector<std::string>> batches;
  for (const std::string& name : names) {
    if (batches.empty() || batches.back().size() == size) batches.emplace_back();
    batches.back().push_back(name);
  }
  return batches;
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
    rules.pairs.push_back(found == symbols.end() ? Listing{Listing::unlisted} : found->second);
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

ErrorReply parse_error(std::string_view body) {
  const json reply = json::parse(body, nullptr, false);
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
    if (!data.contains("e")) return data.contains("b") ? read_quote(data) : OtherFrame{};

    const std::string& event = text_of(data.at("e"));
    if (event == "kline") return read_kline(data.at("k"));
    if (event == "serverShutdown") return ShutdownFrame{};
    if (event == "replayStep") return ReplayStep{time_of(data.at("E")), data.at("x").get<bool>()};
    return OtherFrame{};
  });
}

}  // namespace lockstep::binance
