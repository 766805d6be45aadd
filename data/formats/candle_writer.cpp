#include "data/formats/candle_writer.hpp"

#include <memory>
#include <ostream>

#include <fmt/format.h>
#include <zlib.h>

#include "base/time/time.hpp"
#include "data/formats/arrow/arrow_part.hpp"

namespace lockstep {
namespace {

/// Formats the candles, and hands the text to `write` in pieces, with a flag on the last.
void write_text(std::span<const Candle> candles, bool as_json,
                const std::function<void(std::string&, bool)>& write) {
  constexpr std::size_t piece = 1U << 20U;
  std::string text = as_json ? "[" : "timestamp,open,high,low,close,volume\n";
  for (const Candle& candle : candles) {
    if (as_json) text += &candle == candles.data() ? "[" : ",[";
    // A smaller count of milliseconds would be read back as seconds.
    constexpr Millis least_count = 100'000'000'000;
    text += candle.time < least_count && !as_json ? format_time(candle.time)
                                                  : std::to_string(candle.time);
    fmt::format_to(std::back_inserter(text), ",{},{},{},{},{}{}", candle.open, candle.high,
                   candle.low, candle.close, candle.volume, as_json ? ']' : '\n');
    if (text.size() < piece) continue;
    write(text, false);
    text.clear();
  }
  if (as_json) text += "]\n";
  write(text, true);
}

void write_gzipped(std::ostream& out, std::span<const Candle> candles, bool as_json) {
  constexpr int with_gzip_header = MAX_WBITS + 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, with_gzip_header, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, deflateEnd);
  std::string packed(std::size_t{1} << 16U, '\0');
  write_text(candles, as_json, [&](std::string& text, bool is_last) {
    stream.next_in = reinterpret_cast<Bytef*>(text.data());
    stream.avail_in = static_cast<uInt>(text.size());
    do {
      stream.next_out = reinterpret_cast<Bytef*>(packed.data());
      stream.avail_out = static_cast<uInt>(packed.size());
      deflate(&stream, is_last ? Z_FINISH : Z_NO_FLUSH);
      out.write(packed.data(), std::ssize(packed) - stream.avail_out);
    } while (stream.avail_out == 0);
  });
}

}  // namespace

std::optional<CandleFormat> format_in_name(const std::filesystem::path& file) {
  for (const std::string_view name : enum_names<CandleFormat>) {
    if (lower_case(file.string()).ends_with(fmt::format(".{}", name)))
      return from_name<CandleFormat>(name);
  }
  return std::nullopt;
}

void write_candles(std::ostream& out, std::span<const Candle> candles, CandleFormat format) {
  if (format == CandleFormat::feather || format == CandleFormat::parquet) {
    out << arrow_part().write(
        candles, format == CandleFormat::feather ? TableFormat::feather : TableFormat::parquet);
  } else if (format == CandleFormat::csv_gz || format == CandleFormat::json_gz) {
    write_gzipped(out, candles, format == CandleFormat::json_gz);
  } else {
    write_text(candles, format == CandleFormat::json,
               [&](const std::string& text, bool /*is_last*/) { out << text; });
  }
}

}  // namespace lockstep
