// Streams bytes from a file or from memory. Failures are InputErrors, to which the caller adds the
// file's name.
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
inline constexpr std::uint64_t most_growth = 200;  ///< The most unpacked bytes for each packed one.

/// Throws if the data is too large, or has unpacked to far more than candles ever do.
void check_unpacked_size(std::uint64_t unpacked, std::uint64_t packed);

class ByteSource {
 public:
  virtual ~ByteSource() = default;

  /// Fills `room` unless the end comes first, and returns how many bytes it put there.
  virtual std::size_t read(std::span<char> room) = 0;
  /// The progress from 0 to 1. It stays 0 if the size is not known.
  virtual double share_read() const = 0;
};

/// Opens a file or a pipe, and unpacks it while reading if it is gzipped.
std::unique_ptr<ByteSource> open_bytes(const std::filesystem::path& file);

/// `bytes` must outlive the result.
std::unique_ptr<ByteSource> bytes_in_memory(std::string_view bytes);

}  // namespace lockstep
