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
    // The tuner carries out the last two, and the engine never sees them.
    approve,
    rollback,
  };

  Kind kind = Kind::pause;
  std::string pair;  ///< For close, block, unblock and accept_sale.
  /// For accept_sale: how much was sold. By default what the venue lacks, or else the whole
  /// position.
  std::optional<Decimal> quantity;
  Decimal proceeds;    ///< For accept_sale: in the quote currency, after fees.
  bool force = false;  ///< For accept_sale: takes proceeds that are far from the market.
  std::optional<std::int64_t> round;  ///< For approve: which round. By default the latest.
  std::string guard;  ///< For a pause that a guard asks for, and not an operator: the reason.
};

template <>
inline constexpr std::array enum_names<Instruction::Kind>{"pause",       "resume",  "flatten",
                                                          "close",       "block",   "unblock",
                                                          "accept-sale", "approve", "rollback"};

}  // namespace lockstep
