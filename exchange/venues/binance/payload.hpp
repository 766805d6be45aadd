// What the parsers of Binance's payloads share. Private to binance/.
#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "base/time/time.hpp"
#include "exchange/core/payload.hpp"
#include "exchange/venues/binance/protocol.hpp"

namespace lockstep::binance {

using nlohmann::json;

inline Millis time_of(const json& value) {
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() >= end_of_time) {
    throw BadPayload("a time is not in milliseconds");
  }
  return value.get<Millis>();
}

}  // namespace lockstep::binance
