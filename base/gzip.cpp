#include "base/gzip.hpp"

#include <array>
#include <memory>
#include <new>

#include <zlib.h>

namespace lockstep {

std::optional<std::string> gunzip(std::string_view packed, std::size_t most) {
  constexpr int with_gzip_header = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  std::string bytes;
  std::array<char, 16'384> piece{};
  int status = Z_OK;
  while (status == Z_OK && bytes.size() <= most) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = static_cast<uInt>(piece.size());
    status = inflate(&stream, Z_NO_FLUSH);
    bytes.append(piece.data(), piece.size() - stream.avail_out);
  }
  if (status != Z_STREAM_END || bytes.size() > most) return std::nullopt;
  return bytes;
}

}  // namespace lockstep
