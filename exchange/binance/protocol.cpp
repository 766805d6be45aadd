#include "exchange/binance/protocol.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "base/time.hpp"
#include "exchange/data/candle_check.hpp"

namespace lockstep::binance {
namespace {

using nlohmann::json;

template <class Reader>
auto read_json(std::string_view text, const Reader& reader) {
  const json document = json::parse(text, nullptr, false);
  if (document.is_discarded()) throw BadPayload("it is not JSON");
  try {
    return reader(document);
  } catch (const json::exception& error) {
    throw BadPayload(error.what());
  }
}

const std::string& text_of(const json& value) { return value.get_ref<const std::string&>(); }

double amount_of(const json& value) {
  const auto number = parse_number(text_of(value));
  if (!number || *number < 0) throw BadPayload(excerpt(text_of(value)) + " is not an amount");
  return *number;
}

Millis time_of(const json& value) {
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() >= end_of_time) {
    throw BadPayload("a time is not in milliseconds");
  }
  return value.get<Millis>();
}

const json::array_t& list_of(const json& value) { return value.get_ref<const json::array_t&>(); }

Candle checked(const Candle& candle) {
  if (const auto fault = candle_fault(candle)) throw BadPayload(*fault);
  return candle;
}

Instrument read_filters(const json& filters) {
  Instrument instrument;
  double lot = 0;
  for (const json& filter : list_of(filters)) {
    const std::string& type = text_of(filter.at("filterType"));
    if (type == "PRICE_FILTER") {
      instrument.tick = Step::of(amount_of(filter.at("tickSize")));
    } else if (type == "LOT_SIZE" || type == "MARKET_LOT_SIZE") {
      // Market orders must meet both, and either may be 0.
      lot = std::max(lot, amount_of(filter.at("stepSize")));
      instrument.min_quantity = std::max(instrument.min_quantity, amount_of(filter.at("minQty")));
    } else if (type == "NOTIONAL" || type == "MIN_NOTIONAL") {
      instrument.min_value = std::max(instrument.min_value, amount_of(filter.at("minNotional")));
    }
  }
  instrument.lot = Step::of(lot);
  return instrument;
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

std::map<std::string, SymbolInfo> parse_exchange_info(std::string_view body) {
  return read_json(body, [](const json& info) {
    std::map<std::string, SymbolInfo> symbols;
    for (const json& symbol : list_of(info.at("symbols"))) {
      symbols[text_of(symbol.at("symbol"))] = {text_of(symbol.at("status")),
                                               read_filters(symbol.at("filters"))};
    }
    return symbols;
  });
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

int parse_error_code(std::string_view body) {
  const json reply = json::parse(body, nullptr, false);
  const auto code = reply.find("code");
  return code != reply.end() && code->is_number_integer() ? code->get<int>() : 0;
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
