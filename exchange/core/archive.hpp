#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exchange/transport/async.hpp"
#include "exchange/transport/message.hpp"
#include "kernels/model/contract.hpp"

namespace lockstep {

struct WrongChecksum : TransportError {
  using TransportError::TransportError;
};

/// A venue's bulk files of history, for one timeframe.
class Archive {
 public:
  enum class Period : std::uint8_t { month, day };

  virtual ~Archive() = default;

  /// Gives the candles of the period that begins at `start`, or nothing if there is no such file.
  /// Throws a TransportError when the host fails or a checksum does not match, and an InputError
  /// for a file that is wrong.
  virtual Task<std::optional<std::vector<Candle>>> candles(std::string pair, Period period,
                                                           Millis start) = 0;

  /// Gives a perpetual's mark candles of that period, and fails as candles() does.
  virtual Task<std::optional<std::vector<Candle>>> marks(std::string pair, Period period,
                                                         Millis start) = 0;

  /// Gives a perpetual's funding rates of the month that begins at `start`, and fails as candles()
  /// does. There are no such files for single days.
  virtual Task<std::optional<std::vector<FundingRate>>> funding(std::string pair, Millis start) = 0;
};

}  // namespace lockstep
