// Where a file's bytes come from. Failures are InputErrors, to which the caller adds the name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace lockstep {

inline constexpr std::uint64_t most_unpacked_bytes = std::uint64_t{16} << 30U;
inline constexpr std::uint64_t most_growth = 200;  ///< Unpacked bytes for each packed one.

/// Refuses what has grown too large, or far more than candles can be packed.
void check_unpacked_size(std::uint64_t unpacked, std::uint64_t packed);

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Fills `room` unless the end comes first, and returns how many bytes it put there.
  virtual std::size_t read(std::span<char> room) = 0;
  /// From 0 to 1. It stays 0 where the size is not known.
  virtual double share_read() const = 0;
};

/// Unpacks on the way if it is gzipped. It may be a pipe.
std::unique_ptr<ByteSource> open_bytes(const std::filesystem::path& file);

/// `bytes` must outlive it.
std::unique_ptr<ByteSource> bytes_in_memory(std::string_view bytes);

}  // namespace lockstep
