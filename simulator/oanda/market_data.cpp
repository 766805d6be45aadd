#include "simulator/oanda/market_data.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "base/decimal.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/time/time_zone.hpp"
#include "simulator/oanda/matching/matching_engine.hpp"
#include "simulator/oanda/names.hpp"

namespace lockstep::sim::oanda {
namespace {

constexpr std::size_t most_candles = 5000;

int decimals_of(const Step& step) {
  return static_cast<int>(std::lround(-std::log10(step.size())));
}

}  // namespace

MarketView::MarketView(const Replay& replay, const HttpRequest& request, double spread)
    : replay_(&replay),
      query_(request.query),
      wants_unix_times_(request.headers.contains("accept-datetime-format") &&
                        request.headers.at("accept-datetime-format") == "UNIX"),
      spread_(spread) {}

std::string MarketView::parameter(std::string_view name, std::string_view by_default) const {
  const auto found = query_.find(name);
  return found == query_.end() ? std::string(by_default) : found->second;
}

int MarketView::pair_named(std::string_view instrument) const {
  const std::vector<std::string>& names = replay_->market().pairs();
  const auto found = std::ranges::find(names, instrument, instrument_name);
  if (found == names.end()) refuse_value("instrument");
  return static_cast<int>(found - names.begin());
}

std::vector<int> MarketView::pairs(bool all_by_default) const {
  const std::string names = parameter("instruments");
  std::vector<int> chosen;
  if (names.empty() && all_by_default) {
    for (int pair = 0; std::cmp_less(pair, replay_->market().pairs().size()); ++pair)
      chosen.push_back(pair);
  } else {
    for (const std::string_view name : split(names, ',')) chosen.push_back(pair_named(name));
  }
  return chosen;
}

std::string MarketView::time_text(Millis time) const {
  const Millis fraction = time % millis_per_second;
  if (wants_unix_times_) return fmt::format("{}.{:03}000000", time / millis_per_second, fraction);
  return rfc3339(time);
}

/// Writes further digits where the file has them, so that candles read back as they were.
std::string MarketView::price_text(int pair, double price) const {
  const std::string text =
      fmt::format("{:.{}f}", price, decimals_of(replay_->instrument(pair).tick));
  return parse_number(text) == price ? text : Decimal::from(price).text();
}

bool MarketView::is_open(const Replay& replay, int pair) {
  return !replay.finished() && replay.market().time(replay.forming_row()) <= replay.reached() &&
         exists(replay.market().row(replay.forming_row())[pair]);
}

Json MarketView::instruments() const {
  Json list = Json::array();
  for (const int pair : pairs(true)) {
    const std::string& name = replay_->market().pairs()[pair];
    const Instrument& instrument = replay_->instrument(pair);
    list.push_back({{"name", instrument_name(name)},
                    {"type", name.starts_with("XA") ? "METAL" : "CURRENCY"},
                    {"displayName", name},
                    {"pipLocation", 1 - decimals_of(instrument.tick)},
                    {"displayPrecision", decimals_of(instrument.tick)},
                    {"tradeUnitsPrecision", decimals_of(instrument.lot)},
                    {"minimumTradeSize", Decimal::from(instrument.min_quantity).text()},
                    {"maximumOrderUnits", "100000000"},
                    {"maximumPositionSize", "0"},
                    {"marginRate", fmt::to_string(MatchingEngine::margin_rate)},
                    {"financing",
                     {{"longRate", fmt::to_string(MatchingEngine::long_rate)},
                      {"shortRate", fmt::to_string(MatchingEngine::short_rate)}}}});
  }
  return {{"instruments", list}};
}

MarketView::Window MarketView::window(Millis now, Millis timeframe) const {
  const auto time = [&](const char* name) -> std::optional<Millis> {
    if (!query_.contains(name)) return std::nullopt;
    const auto value = parse_date_time(parameter(name));
    if (!value) refuse_value(name);
    if (*value > now)
      throw Refusal(400,
                    fmt::format("Invalid value specified for '{}'. Time is in the future", name));
    return value;
  };
  const auto from = time("from");
  const auto to = time("to");
  const auto count =
      from && to ? (*to - *from) / timeframe + 1 : parse_integer(parameter("count", "500"));
  if (from && to && query_.contains("count"))
    throw Refusal(400, "'count' cannot be specified when 'to' and 'from' parameters are set");
  if (!count || *count < 1) refuse_value("count");
  if (std::cmp_greater(*count, most_candles))
    throw Refusal(400, "Maximum value for 'count' exceeded");
  const bool includes_first = lower_case(parameter("includeFirst", "true")) != "false";
  return {.from = from ? *from + 1 - (includes_first ? timeframe : 0) : 0,
          .to = to.value_or(end_of_time),
          .count = static_cast<std::size_t>(*count),
          .takes_latest = !from};
}

Json MarketView::candle_json(int pair, const Candle& candle, bool is_complete) const {
  const double volume = candle.volume;
  Json json{{"complete", is_complete},
            {"volume", volume == std::floor(volume) && volume < 1e15
                           ? Json(static_cast<std::int64_t>(volume))
                           : Json(volume)},
            {"time", time_text(candle.time)}};
  const std::string wanted = parameter("price", "M");
  for (const auto& [letter, key, side] :
       {std::tuple('B', "bid", -1.0), std::tuple('M', "mid", 0.0), std::tuple('A', "ask", 1.0)}) {
    if (wanted.find(letter) == std::string::npos) continue;
    const auto text = [&, direction = side](double mid) {
      return price_text(pair, direction == 0 ? mid
                                             : replay_->instrument(pair).tick.toward(
                                                   direction, mid * (1 + direction * spread_ / 2)));
    };
    json[key] = {{"o", text(candle.open)},
                 {"h", text(candle.high)},
                 {"l", text(candle.low)},
                 {"c", text(candle.close)}};
  }
  return json;
}

/// The simulator serves the file's own timeframe, or whole hours of its candles up to a day.
Millis MarketView::length_asked() const {
  const Millis own = replay_->timeframe();
  const std::string name = parameter("granularity", "S5");
  if (name == granularity_name(own)) return own;
  for (const int hours : {1, 2, 3, 4, 6, 8, 12, 24}) {
    if (millis_per_hour % own == 0 && name == granularity_name(hours * millis_per_hour))
      return hours * millis_per_hour;
  }
  throw Refusal(400, "The simulator cannot make that granularity of its " + granularity_name(own));
}

/// Gives the open of the candle that holds a time.
std::function<Millis(Millis)> MarketView::aligner(Millis length) const {
  const auto hour = parse_integer(parameter("dailyAlignment", "17"));
  const auto zone = TimeZone::find(parameter("alignmentTimezone", "America/New_York"));
  if (!hour || *hour < 0 || *hour > 23) refuse_value("dailyAlignment");
  if (!zone) refuse_value("alignmentTimezone");
  if (length == replay_->timeframe()) {
    if (length <= millis_per_hour || (*hour == 0 && zone->name() == "UTC")) return std::identity();
    throw Refusal(
        400,
        "The simulator has these candles only with dailyAlignment=0 and alignmentTimezone=UTC");
  }
  return [=](Millis time) {
    for (Millis day = time / millis_per_day + 1;; --day) {
      const auto start = zone->in_utc(day * millis_per_day + *hour * millis_per_hour);
      if (start && start->earlier <= time) return time - (time - start->earlier) % length;
    }
  };
}

Json MarketView::candles(std::string_view instrument, Millis now) const {
  const int pair = pair_named(instrument);
  const Market& market = replay_->market();
  const Millis length = length_asked();
  const auto open_of = aligner(length);
  if (parameter("price", "M").find_first_not_of("MBA") != std::string::npos) refuse_value("price");
  const Window wanted = window(now, length);
  const std::size_t first = market.row_from(wanted.from);
  const std::size_t end = std::min(market.rows(), replay_->forming_row() + 1);
  std::vector<Candle> made;
  for (std::size_t row = first; row < end; ++row) {
    const auto part =
        row < replay_->forming_row() ? replay_->closed(row, pair) : replay_->forming(pair);
    const Millis open = open_of(market.time(row));
    if (open >= wanted.to) break;
    if (!part || open < wanted.from) continue;
    if (!made.empty() && made.back().time == open) {
      Candle& whole = made.back();
      whole = {open,
               whole.open,
               std::max(whole.high, part->high),
               std::min(whole.low, part->low),
               part->close,
               whole.volume + part->volume};
    } else if (made.size() < wanted.count || wanted.takes_latest) {
      made.emplace_back(*part).time = open;
    } else {
      break;
    }
  }
  const Millis closed =
      replay_->finished() ? now : std::min(now, market.time(replay_->forming_row()));
  Json list = Json::array();
  for (const Candle& candle : std::span(made).last(std::min(made.size(), wanted.count))) {
    list.push_back(candle_json(pair, candle, candle.time + length <= closed));
  }
  return {{"instrument", instrument}, {"granularity", granularity_name(length)}, {"candles", list}};
}

Json MarketView::price(int pair) const {
  const auto quote = replay_->quote(pair);
  if (!quote) return {};
  const bool tradeable = is_open(*replay_, pair);
  const auto book = [&](double value) {
    return Json::array({{{"price", price_text(pair, value)}, {"liquidity", 10'000'000}}});
  };
  return {{"type", "PRICE"},
          {"instrument", instrument_name(replay_->market().pairs()[pair])},
          // A market closes before its last candle does.
          {"time", time_text(replay_->reached() - (tradeable ? 0 : 1))},
          {"tradeable", tradeable},
          {"status", tradeable ? "tradeable" : "non-tradeable"},
          {"bids", book(quote->bid)},
          {"asks", book(quote->ask)},
          {"closeoutBid", price_text(pair, quote->bid)},
          {"closeoutAsk", price_text(pair, quote->ask)}};
}

Json MarketView::pricing(const ReplayTime& clock) const {
  Json prices = Json::array();
  for (const int pair : pairs(false)) {
    if (Json one = price(pair); !one.is_null()) prices.push_back(std::move(one));
  }
  return {{"time", time_text(clock.now)}, {"prices", prices}, {"replay", {{"speed", clock.speed}}}};
}

Json MarketView::heartbeat(Millis now) const {
  return {{"type", "HEARTBEAT"}, {"time", time_text(now)}};
}

}  // namespace lockstep::sim::oanda
