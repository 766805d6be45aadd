// The packing of a run of candles. The format is in docs/data.md.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "strategy/candle.hpp"

namespace lockstep {

inline constexpr std::size_t candles_a_block = 16'384;

/// Loses no bit.
std::string pack_block(std::span<const Candle> candles);

/// Keeps its buffers from block to block.
class BlockUnpacker {
 public:
  /// Appends `count` candles. False, with nothing appended, when the bytes are damaged.
  bool unpack(std::string_view packed, std::size_t count, std::vector<Candle>& candles);

 private:
  std::vector<std::uint8_t> bytes_;
  std::vector<std::uint64_t> words_;
};

/// A sum over the candles, so that it does not depend on how they are cut into blocks.
std::uint64_t fingerprint_of(std::span<const Candle> candles);

}  // namespace lockstep
