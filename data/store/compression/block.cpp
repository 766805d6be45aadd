#include "data/store/compression/block.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include <zstd.h>

namespace lockstep {
namespace {

using Words = std::vector<std::uint64_t>;

constexpr std::array members{&Candle::open, &Candle::high, &Candle::low, &Candle::close,
                             &Candle::volume};
constexpr std::array scales{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
/// Stands in for the number of decimals when the words are the doubles' own bits.
constexpr std::uint8_t raw_bits = 255;
constexpr std::size_t column_heading = 2;

double value_of(std::uint64_t word, std::uint8_t decimals) {
  if (decimals == raw_bits) return std::bit_cast<double>(word);
  return static_cast<double>(static_cast<std::int64_t>(word)) / scales[decimals];
}

/// Converts a column to whole numbers, with the fewest decimals that give back every bit. Returns
/// that number of decimals, or raw_bits.
std::uint8_t to_words(std::span<const Candle> candles, double Candle::* member, Words& words) {
  for (std::uint8_t decimals = 0; decimals < static_cast<std::uint8_t>(scales.size()); ++decimals) {
    words.clear();
    for (const Candle& candle : candles) {
      const double scaled = candle.*member * scales[decimals];
      const auto word =
          static_cast<std::uint64_t>(std::abs(scaled) < 1e18 ? std::llround(scaled) : 0);
      if (std::bit_cast<std::uint64_t>(value_of(word, decimals)) !=
          std::bit_cast<std::uint64_t>(candle.*member))
        break;
      words.push_back(word);
    }
    if (words.size() == candles.size()) return decimals;
  }
  words.resize(candles.size());
  std::ranges::transform(candles, words.begin(), [&](const Candle& candle) {
    return std::bit_cast<std::uint64_t>(candle.*member);
  });
  return raw_bits;
}

/// Stores the differences between neighbours, which are small. All their first bytes come first,
/// then all their second bytes, and so on, which compresses well.
void append_column(std::string& bytes, Words& words, std::uint8_t decimals) {
  std::uint64_t before = 0;
  std::uint64_t used_bits = 0;
  for (std::uint64_t& word : words) {
    const std::uint64_t step = word - std::exchange(before, word);
    word = (step << 1U) ^ (0 - (step >> 63U));
    used_bits |= word;
  }
  const std::size_t width = (std::bit_width(used_bits) + 7) / 8;
  bytes += static_cast<char>(decimals);
  bytes += static_cast<char>(width);
  for (std::size_t plane = 0; plane < width; ++plane) {
    for (const std::uint64_t word : words) bytes += static_cast<char>(word >> (8 * plane));
  }
}

/// Takes a column from the front of `bytes`, and returns its decimals.
std::optional<std::uint8_t> take_column(std::span<const std::uint8_t>& bytes, Words& words) {
  if (bytes.size() < column_heading) return std::nullopt;
  const std::uint8_t decimals = bytes[0];
  const std::size_t width = bytes[1];
  bytes = bytes.subspan(column_heading);
  const std::size_t count = words.size();
  if ((decimals >= scales.size() && decimals != raw_bits) || width > 8 ||
      bytes.size() < width * count)
    return std::nullopt;
  std::ranges::fill(words, 0);
  for (std::size_t plane = 0; plane < width; ++plane, bytes = bytes.subspan(count)) {
    for (std::size_t row = 0; row < count; ++row)
      words[row] |= std::uint64_t{bytes[row]} << (8 * plane);
  }
  std::uint64_t sum = 0;
  for (std::uint64_t& word : words) word = sum += (word >> 1U) ^ (0 - (word & 1U));
  return decimals;
}

}  // namespace

std::string pack_block(std::span<const Candle> candles) {
  std::string bytes;
  Words words(candles.size());
  std::ranges::transform(candles, words.begin(), [](const Candle& candle) {
    return static_cast<std::uint64_t>(candle.time);
  });
  append_column(bytes, words, 0);
  for (const auto member : members) append_column(bytes, words, to_words(candles, member, words));

  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> zstd(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  if (!zstd) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(zstd.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(zstd.get(), packed.data(), packed.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  return packed.substr(0, size);
}

bool BlockUnpacker::unpack(std::string_view packed, std::size_t count,
                           std::vector<Candle>& candles) {
  bytes_.resize(count * sizeof(Candle) + column_heading * (1 + members.size()));
  const std::size_t size =
      ZSTD_decompress(bytes_.data(), bytes_.size(), packed.data(), packed.size());
  if (ZSTD_isError(size) != 0) return false;
  std::span<const std::uint8_t> rest(bytes_.data(), size);
  words_.resize(count);
  if (!take_column(rest, words_)) return false;
  const std::size_t first = candles.size();
  for (const std::uint64_t word : words_) candles.push_back({static_cast<Millis>(word)});
  for (const auto member : members) {
    const auto decimals = take_column(rest, words_);
    if (!decimals) {
      candles.resize(first);
      return false;
    }
    for (std::size_t row = 0; row < count; ++row)
      candles[first + row].*member = value_of(words_[row], *decimals);
  }
  return true;
}

std::uint64_t fingerprint_of(std::span<const Candle> candles) {
  std::uint64_t sum = 0;
  for (const Candle& candle : candles) {
    std::uint64_t hash = 0;
    for (const std::uint64_t word : std::bit_cast<std::array<std::uint64_t, 6>>(candle)) {
      hash = (hash ^ word) * 0x9E37'79B9'7F4A'7C15U;
      hash ^= hash >> 29U;
    }
    sum += hash;
  }
  return sum;
}

}  // namespace lockstep
