#pragma once

#include <stdexcept>
#include <string>

#include "strategy/candle.hpp"

namespace lockstep::sim::binance {

/// A refusal, with Binance's code and words.
struct ApiError : std::runtime_error {
  ApiError(int error_code, const std::string& message, unsigned http_status = 400,
           Millis wait_asked = 0)
      : std::runtime_error(message), code(error_code), status(http_status), wait(wait_asked) {}

  int code;
  unsigned status;
  Millis wait;  ///< How long the client must stay away.
};

inline ApiError invalid_symbol() { return {-1121, "Invalid symbol."}; }
inline ApiError bad_combination() { return {-1128, "Combination of optional parameters invalid."}; }
inline ApiError order_rejected(const std::string& why) { return {-2010, why}; }
inline ApiError unknown_order() { return {-2011, "Unknown order sent."}; }

}  // namespace lockstep::sim::binance
