// OANDA v20's names and market data, with no I/O. Unknown fields and lines are tolerated.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/secret.hpp"
#include "exchange/core/bad_payload.hpp"
#include "exchange/core/market_events.hpp"
#include "exchange/core/venue_rules.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep::oanda {

inline constexpr std::size_t candles_a_page = 5000;

/// Only `lockstep exchange` has this route. See docs/oanda.md.
inline constexpr std::string_view replay_ack_path = "/sim/ack";

/// "XAU_USD" for "XAU/USD".
std::string instrument_of(std::string_view pair);

/// "H1" for an hour. Throws an InputError for a timeframe that OANDA lacks.
std::string granularity_of(Millis timeframe);

/// Reads a time in RFC 3339, or in seconds with a fraction.
std::optional<Millis> read_time(std::string_view text);

/// Works as read_time() does, and throws BadPayload where that gives nothing.
Millis time_of(std::string_view text);

HttpRequest request_with(const Secret& token, std::string method, std::string target,
                         std::string body = {});

/// Throws an InputError unless the token opens just one account.
std::string only_account(const std::vector<std::string>& ids);

/// The weekend lasts from Friday 17:00 to Sunday 17:00 in New York.
bool is_weekend(Millis time);

/// On the grid of UTC, the two or three hours after the week's open would be a daily candle of
/// their own. They count as part of Monday's, whose open this gives for Sunday's.
Millis joined_open(Millis open, Millis timeframe);

std::vector<std::string> parse_account_ids(std::string_view body);
/// `body` is the list of accounts.
bool is_linked_to_mt4(std::string_view body, const std::string& account);

/// The keys are the names of the instruments.
std::map<std::string, Listing> parse_instruments(std::string_view body);

struct CandlePage {
  std::vector<Candle> complete;  ///< Mid prices, or the prices of the one side that came.
  std::optional<Millis> forming;
};

CandlePage parse_candles(std::string_view body);

/// Joins by joined_open(). A Sunday at the end is left for a later page, which has its Monday too,
/// unless it is all that there is.
CandlePage with_sundays_joined(const CandlePage& page, Millis timeframe);

struct Price {
  std::string instrument;
  Millis time = 0;
  bool tradeable = true;
  double bid = 0;  ///< 0 where there is none.
  double ask = 0;
};

struct Pricing {
  std::vector<Price> prices;
  std::optional<MarketClock> clock;
};

Pricing parse_pricing(std::string_view body);

struct Heartbeat {
  Millis time = 0;
  // Only a replay sends these.
  std::optional<ReplayStep> step;
  std::int64_t client = 0;
};

struct OtherLine {};

using PriceLine = std::variant<OtherLine, Price, Heartbeat>;

PriceLine parse_price_line(std::string_view line);

/// Gives a reply's errorMessage, or else the start of its body, in a form that is safe to log.
std::string describe_error(std::string_view body);

}  // namespace lockstep::oanda
