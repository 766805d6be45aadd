// Compresses and decompresses the blocks of candles in the store. docs/data.md gives the format.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "strategy/candle.hpp"

namespace lockstep {

inline constexpr std::size_t candles_a_block = 16'384;

/// Compresses the candles without loss.
std::string pack_block(std::span<const Candle> candles);

/// Decompresses blocks, and reuses its buffers from one to the next.
class BlockUnpacker {
 public:
  /// Appends `count` candles. If the bytes are damaged, it appends nothing and returns false.
  bool unpack(std::string_view packed, std::size_t count, std::vector<Candle>& candles);

 private:
  std::vector<std::uint8_t> bytes_;
  std::vector<std::uint64_t> words_;
};

/// A hash of the candles. It is a sum, so it does not depend on how they are cut into blocks.
std::uint64_t fingerprint_of(std::span<const Candle> candles);

}  // namespace lockstep
