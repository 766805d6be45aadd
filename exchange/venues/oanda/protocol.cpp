#include "exchange/venues/oanda/protocol.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/decimal.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time/time.hpp"
#include "base/time/time_zone.hpp"
#include "data/formats/rows/candle_check.hpp"
#include "data/resample.hpp"
#include "exchange/core/payload.hpp"

namespace lockstep::oanda {
namespace {

using nlohmann::json;

double number_in(const json& value) {
  const auto number = parse_number(text_of(value));
  if (!number || *number < 0) throw BadPayload("an amount is not a number");
  return *number;
}

Millis time_in(const json& value) { return time_of(text_of(value)); }

/// Some instruments have steps of ten or more.
Step step_of_decimals(const json& value) {
  constexpr int most = 12;
  const int decimals = value;
  if (std::abs(decimals) > most) throw BadPayload("a precision is out of range");
  const double power = std::pow(10.0, std::abs(decimals));
  return decimals >= 0 ? Step{1, power} : Step{power, 1};
}

double middle_price(const json& candle, const char* key) {
  if (candle.contains("mid")) return number_in(candle.at("mid").at(key));
  if (!candle.contains("ask")) return number_in(candle.at("bid").at(key));
  if (!candle.contains("bid")) return number_in(candle.at("ask").at(key));
  const auto side = [&](const char* name) {
    return Decimal::from(number_in(candle.at(name).at(key)));
  };
  return ((side("bid") + side("ask")) * Decimal::from(0.5)).to_double();
}

/// `sign` is 1 for the highest and -1 for the lowest.
double best_of(const json& price, const char* side, double sign) {
  double best = 0;
  for (const json& level : price.contains(side) ? list_of(price.at(side)) : json::array_t()) {
    const double value = number_in(level.at("price"));
    if (!is_price(value)) throw BadPayload("a price is out of range");
    if (best == 0 || sign * value > sign * best) best = value;
  }
  return best;
}

Price price_in(const json& price) {
  // Older payloads have only the status.
  const bool tradeable = price.contains("tradeable") ? price.at("tradeable").get<bool>()
                                                     : price.at("status") == "tradeable";
  return {price.at("instrument"), time_in(price.at("time")), tradeable, best_of(price, "bids", 1),
          best_of(price, "asks", -1)};
}

}  // namespace

std::string instrument_of(std::string_view pair) {
  std::string name = upper_case(pair);
  std::ranges::replace(name, '/', '_');
  return name;
}

std::string granularity_of(Millis timeframe) {
  const std::vector<std::string> known{"5s", "10s", "15s", "30s", "1m", "2m", "4m",
                                       "5m", "10m", "15m", "30m", "1h", "2h", "3h",
                                       "4h", "6h",  "8h",  "12h", "1d", "1w"};
  std::string name = format_duration(timeframe);
  if (std::ranges::count(known, name) == 0)
    throw InputError("OANDA has no {} candles; choose from {}", name, join(known));
  std::ranges::rotate(name, name.end() - 1);
  return upper_case(timeframe >= millis_per_day ? name.substr(0, 1) : name);
}

std::optional<Millis> read_time(std::string_view text) {
  // UNIX seconds are cut and not rounded, or a candle's last price could fall into the next candle.
  const std::size_t point = text.find('.');
  const bool is_count = parse_integer(text.substr(0, point)).has_value();
  return parse_time(is_count && point != std::string_view::npos ? text.substr(0, point + 4) : text);
}

Millis time_of(std::string_view text) {
  const auto time = read_time(text);
  if (!time) throw BadPayload("a time cannot be read");
  return *time;
}

HttpRequest request_with(const Secret& token, std::string method, std::string target,
                         std::string body) {
  HttpRequest request{.method = std::move(method),
                      .headers = {{"authorization", "Bearer " + token.reveal()},
                                  {"accept-datetime-format", "RFC3339"}},
                      .target = std::move(target),
                      .body = std::move(body)};
  if (!request.body.empty()) request.headers["content-type"] = "application/json";
  return request;
}

std::string only_account(const std::vector<std::string>& ids) {
  if (ids.size() == 1) return ids.front();
  throw InputError("the token opens {}; name the one to use: {}", counted(ids.size(), "account"),
                   excerpt(join(ids)));
}

bool is_weekend(Millis time) {
  static const TimeZone new_york("America/New_York");
  const Millis monday = candle_open(time, millis_per_week);
  const auto five_pm_on = [&](Millis day) {
    return new_york.in_utc(monday + day * millis_per_day + 17 * millis_per_hour).value().earlier;
  };
  return time >= five_pm_on(4) && time < five_pm_on(6);
}

Millis joined_open(Millis open, Millis timeframe) {
  if (timeframe != millis_per_day) return open;
  const Millis next = open + millis_per_day;
  return candle_open(next, millis_per_week) == next ? next : open;
}

std::vector<std::string> parse_account_ids(std::string_view body) {
  return read_json(body, [](const json& reply) {
    std::vector<std::string> ids;
    for (const json& account : list_of(reply.at("accounts"))) ids.push_back(account.at("id"));
    return ids;
  });
}

bool is_linked_to_mt4(std::string_view body, const std::string& account) {
  return read_json(body, [&](const json& reply) {
    return std::ranges::any_of(list_of(reply.at("accounts")), [&](const json& one) {
      return one.at("id") == account && !one.value("mt4AccountID", json()).is_null();
    });
  });
}

std::map<std::string, Listing> parse_instruments(std::string_view body) {
  return read_json(body, [](const json& reply) {
    std::map<std::string, Listing> listings;
    for (const json& one : list_of(reply.at("instruments"))) {
      const double margin = number_in(one.at("marginRate"));
      listings[one.at("name")] = {
          .instrument = {.tick = step_of_decimals(one.at("displayPrecision")),
                         .lot = step_of_decimals(one.at("tradeUnitsPrecision")),
                         .min_quantity = number_in(one.at("minimumTradeSize"))},
          .max_quantity = number_in(one.at("maximumOrderUnits")),
          .has_hours = true,
          .max_leverage = margin > 0 ? 1 / margin : 0};
    }
    return listings;
  });
}

CandlePage parse_candles(std::string_view body) {
  return read_json(body, [](const json& reply) {
    CandlePage page;
    for (const json& one : list_of(reply.at("candles"))) {
      const Millis time = time_in(one.at("time"));
      if (!one.at("complete").get<bool>()) {
        page.forming = time;
        continue;
      }
      const Candle candle{time,
                          middle_price(one, "o"),
                          middle_price(one, "h"),
                          middle_price(one, "l"),
                          middle_price(one, "c"),
                          one.at("volume")};
      if (const auto fault = candle_fault(candle)) throw BadPayload(*fault);
      if (!page.complete.empty() && time <= page.complete.back().time)
        throw BadPayload("its candles are out of order");
      page.complete.push_back(candle);
    }
    return page;
  });
}

CandlePage with_sundays_joined(const CandlePage& page, Millis timeframe) {
  const auto open_of = [=](Millis open) { return joined_open(open, timeframe); };
  CandlePage joined{join_candles(page.complete, open_of)};
  if (page.forming) joined.forming = open_of(*page.forming);
  if (page.complete.empty()) return joined;
  const Millis last = joined.complete.back().time;
  const bool ends_on_sunday = last != page.complete.back().time;
  if (ends_on_sunday && (joined.forming ? joined.forming == last : page.complete.size() > 1))
    joined.complete.pop_back();
  return joined;
}

Pricing parse_pricing(std::string_view body) {
  return read_json(body, [](const json& reply) {
    Pricing pricing;
    for (const json& price : list_of(reply.at("prices"))) pricing.prices.push_back(price_in(price));
    if (reply.contains("time")) pricing.clock = {time_in(reply.at("time"))};
    if (pricing.clock && reply.contains("replay")) {
      pricing.clock->replay = true;
      pricing.clock->speed = reply.at("replay").at("speed");
      if (pricing.clock->speed < 0) throw BadPayload("the replay's speed is negative");
    }
    return pricing;
  });
}

PriceLine parse_price_line(std::string_view line) {
  return read_json(line, [](const json& message) -> PriceLine {
    const std::string type = message.value("type", message.contains("instrument") ? "PRICE" : "");
    if (type == "PRICE") return price_in(message);
    if (type != "HEARTBEAT") return OtherLine{};
    Heartbeat beat{time_in(message.at("time"))};
    if (message.contains("replay")) {
      beat.step = {beat.time, message.at("replay").at("last")};
      beat.client = message.at("replay").at("client");
    }
    return beat;
  });
}

std::string describe_error(std::string_view body) {
  try {
    return excerpt(read_json(
        body, [](const json& reply) { return reply.at("errorMessage").get<std::string>(); }));
  } catch (const BadPayload&) {
    return excerpt(body);
  }
}

}  // namespace lockstep::oanda
