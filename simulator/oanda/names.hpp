// How OANDA v20 spells instruments, granularities and times. The adapter has its own spelling of
// each, so that a mistake in either fails the tests.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "strategy/candle.hpp"

namespace lockstep::sim::oanda {

/// The id of the one account that is served.
inline constexpr std::string_view simulated_account = "101-001-1000000-001";

/// The simulator adds this route to the protocol. See docs/oanda.md.
inline constexpr std::string_view replay_ack_path = "/sim/ack";

/// An instrument is its two assets in capitals, with an underscore between them.
std::string instrument_name(std::string_view pair);

/// Throws an InputError for a length of candles that OANDA does not serve.
std::string granularity_name(Millis length);

/// Reads either of the venue's formats: RFC 3339, or UNIX seconds with up to nine decimals.
std::optional<Millis> parse_date_time(std::string_view text);

/// Writes a time with nine decimals, as the venue does.
std::string rfc3339(Millis time);

}  // namespace lockstep::sim::oanda
