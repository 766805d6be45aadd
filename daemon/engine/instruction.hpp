#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "base/decimal.hpp"
#include "base/names.hpp"

namespace lockstep {

/// What an operator tells the daemon. Its effect is journalled, so it survives a restart.
struct Instruction {
  enum class Kind : std::uint8_t {
    pause,    ///< No more entries, and those that rest are cancelled. Exits go on.
    resume,   ///< Also lifts a halt for the day's loss or for drawdown.
    flatten,  ///< Pauses, and closes every position at market.
    close,    ///< One pair's position, at market.
    block,    ///< Pauses one pair.
    unblock,
    accept_sale,  ///< Books coins of a position as sold outside the daemon.
  };

  Kind kind = Kind::pause;
  std::string pair;  ///< For close and those after it.
  // For accept_sale.
  std::optional<Decimal>
      quantity;        ///< By default what the venue lacks, or else the whole position.
  Decimal proceeds;    ///< In the quote currency, after fees.
  bool force = false;  ///< Takes proceeds that are far from the market.
};

template <>
inline constexpr std::array enum_names<Instruction::Kind>{"pause", "resume",  "flatten",    "close",
                                                          "block", "unblock", "accept-sale"};

}  // namespace lockstep
