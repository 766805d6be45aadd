// The one source that includes Apache Arrow. It is built as lockstep-arrow.so.
#include <algorithm>
#include <array>
#include <deque>
#include <limits>
#include <mutex>
#include <stdexcept>

#include <arrow/api.h>
#include <arrow/compute/cast.h>
#include <arrow/io/api.h>
#include <arrow/ipc/api.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/writer.h>

#include "data/formats/arrow/arrow_part.hpp"

namespace lockstep {
namespace {

void check(const arrow::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <class Value>
Value take(arrow::Result<Value> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

/// Arrow's I/O threads may free a buffer after the read has returned, so a pool is never destroyed.
arrow::MemoryPool& lasting_pool(std::int64_t most_bytes) {
  static std::mutex mutex;
  static auto& pools = *new std::deque<arrow::CappedMemoryPool>;
  const std::lock_guard lock(mutex);
  return pools.emplace_back(arrow::system_memory_pool(), most_bytes);
}

/// A file's table, read with a cap on memory, since a small file can declare any size.
struct OpenTable {
  OpenTable(const std::filesystem::path& path, TableFormat format, std::int64_t most_bytes) {
    arrow::MemoryPool& pool = lasting_pool(most_bytes);
    const auto file = take(arrow::io::ReadableFile::Open(path.string(), &pool));
    if (format == TableFormat::parquet) {
      table = take(take(parquet::arrow::OpenFile(file, &pool))->ReadTable());
    } else {
      auto options = arrow::ipc::IpcReadOptions::Defaults();
      options.memory_pool = &pool;
      options.use_threads = false;
      table = take(take(arrow::ipc::RecordBatchFileReader::Open(file, options))->ToTable());
    }
    check(table->ValidateFull());
  }

  std::shared_ptr<arrow::Table> table;
};

template <class Array, class Value>
std::vector<Value> values_as(const std::shared_ptr<arrow::ChunkedArray>& column,
                             const std::shared_ptr<arrow::DataType>& type, const Value& missing) {
  auto options = arrow::compute::CastOptions::Safe(type);
  options.allow_time_truncate = true;
  options.allow_float_truncate = true;
  const auto cast = take(arrow::compute::Cast(column, options)).chunked_array();
  std::vector<Value> values;
  values.reserve(column->length());
  for (const auto& chunk : cast->chunks()) {
    const auto& array = static_cast<const Array&>(*chunk);
    for (std::int64_t row = 0; row < array.length(); ++row)
      values.push_back(array.IsNull(row) ? missing : Value(array.GetView(row)));
  }
  return values;
}

TableColumn convert(const std::shared_ptr<arrow::ChunkedArray>& column) {
  const arrow::Type::type kind = column->type()->id();
  // A decimal goes through its text, which gives the nearest double.
  if (arrow::is_numeric(kind)) {
    return values_as<arrow::DoubleArray>(column, arrow::float64(),
                                         std::numeric_limits<double>::quiet_NaN());
  }
  if (kind == arrow::Type::TIMESTAMP || kind == arrow::Type::DATE32 ||
      kind == arrow::Type::DATE64) {
    const std::string zone =
        kind == arrow::Type::TIMESTAMP
            ? static_cast<const arrow::TimestampType&>(*column->type()).timezone()
            : "";
    return TimeValues{
        values_as<arrow::TimestampArray>(column, arrow::timestamp(arrow::TimeUnit::MILLI, zone),
                                         TimeValues::missing),
        !zone.empty(), zone};
  }
  return values_as<arrow::LargeStringArray>(column, arrow::large_utf8(), std::string());
}

Table read(const std::filesystem::path& file, TableFormat format, std::int64_t most_bytes) {
  const auto open = std::make_shared<OpenTable>(file, format, most_bytes);
  return {
      open->table->ColumnNames(), static_cast<std::size_t>(open->table->num_rows()),
      [open](std::size_t index) { return convert(open->table->column(static_cast<int>(index))); }};
}

/// Makes a table with freqtrade's column names and types.
std::shared_ptr<arrow::Table> table_of(std::span<const Candle> candles) {
  constexpr std::array members{std::pair("open", &Candle::open), std::pair("high", &Candle::high),
                               std::pair("low", &Candle::low), std::pair("close", &Candle::close),
                               std::pair("volume", &Candle::volume)};
  const auto time_type = arrow::timestamp(arrow::TimeUnit::MILLI, "UTC");
  arrow::TimestampBuilder times(time_type, arrow::default_memory_pool());
  for (const Candle& candle : candles) check(times.Append(candle.time));
  arrow::FieldVector fields{arrow::field("date", time_type)};
  arrow::ArrayVector arrays{take(times.Finish())};
  for (const auto& [name, member] : members) {
    arrow::DoubleBuilder numbers;
    for (const Candle& candle : candles) check(numbers.Append(candle.*member));
    fields.push_back(arrow::field(name, arrow::float64()));
    arrays.push_back(take(numbers.Finish()));
  }
  return arrow::Table::Make(arrow::schema(fields), arrays);
}

std::string write(std::span<const Candle> candles, TableFormat format) {
  constexpr std::int64_t rows_a_batch = 1 << 20;
  const auto table = table_of(candles);
  const auto out = take(arrow::io::BufferOutputStream::Create());
  if (format == TableFormat::parquet) {
    const auto properties =
        parquet::WriterProperties::Builder().compression(arrow::Compression::SNAPPY)->build();
    check(parquet::arrow::WriteTable(*table, arrow::default_memory_pool(), out, rows_a_batch,
                                     properties));
  } else {
    auto options = arrow::ipc::IpcWriteOptions::Defaults();
    options.codec = take(arrow::util::Codec::Create(arrow::Compression::LZ4_FRAME));
    options.use_threads = false;
    const auto writer = take(arrow::ipc::MakeFileWriter(out, table->schema(), options));
    check(writer->WriteTable(*table, rows_a_batch));
    check(writer->Close());
  }
  return take(out->Finish())->ToString();
}

}  // namespace
}  // namespace lockstep

extern "C" const lockstep::ArrowPart lockstep_arrow_part{lockstep::ArrowPart::current_version,
                                                         lockstep::read, lockstep::write};
