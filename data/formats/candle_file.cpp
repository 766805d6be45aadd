#include "data/formats/candle_file.hpp"

#include <fstream>

#include "data/formats/arrow/arrow_part.hpp"
#include "data/formats/candle_csv.hpp"
#include "data/formats/candle_json.hpp"
#include "data/formats/candle_table.hpp"
#include "data/store/series_file.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

std::vector<Candle> read_arrow_file(const fs::path& file, TableFormat format, Reading& reading) {
  const ArrowPart part = blaming(reading.name, arrow_part);
  try {
    // Columns of one value pack far better than text does, so small files get more room.
    constexpr std::uint64_t least_room = std::uint64_t{256} << 20U;
    const std::uint64_t room =
        std::clamp(most_growth * file_size(file), least_room, most_unpacked_bytes);
    return read_candle_table(part.read(file, format, static_cast<std::int64_t>(room)), reading);
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw InputError(
        "{}: Arrow cannot read it ({}); it is damaged, too large, or of Feather's first version",
        reading.name, excerpt(error.what()));
  }
}

}  // namespace

FileKind kind_of(const fs::path& file) {
  std::error_code out_of_reach;
  if (!is_regular_file(file, out_of_reach)) return FileKind::text;
  std::string start(series_magic.size(), '\0');
  std::ifstream(file).read(start.data(), std::ssize(start));
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) return FileKind::zip;
  if (start.starts_with("ARROW1") || start.starts_with("FEA1")) return FileKind::feather;
  if (start.starts_with("PAR1")) return FileKind::parquet;
  return start == series_magic ? FileKind::stored : FileKind::text;
}

std::vector<Candle> read_candle_text(TextSource text, Reading& reading) {
  if (begins_as_json(text.ahead())) return read_candle_json(std::move(text), reading);
  return read_candle_csv(std::move(text), reading);
}

std::vector<Candle> read_candle_file(const fs::path& file, Reading& reading) {
  const FileKind kind = kind_of(file);
  if (kind == FileKind::stored) return SeriesFile(file).read();
  if (kind == FileKind::feather) return read_arrow_file(file, TableFormat::feather, reading);
  if (kind == FileKind::parquet) return read_arrow_file(file, TableFormat::parquet, reading);
  return read_candle_text(TextSource(file), reading);
}

}  // namespace lockstep
