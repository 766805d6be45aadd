#include "daemon/inputs/column_files.hpp"

#include <future>
#include <optional>

#include "base/error.hpp"
#include "base/log.hpp"

namespace lockstep {

namespace fs = std::filesystem;

struct ColumnFiles::State {
  /// The sizes are included, because two writes may fall within one tick of the file system's
  /// clock.
  using Stamps = std::vector<std::pair<fs::file_time_type, std::uintmax_t>>;

  std::vector<fs::path> files;
  const StrategyModule* strategy;
  std::vector<std::string> pairs;
  ColumnRequest request;
  Stamps read_at;
  std::vector<ColumnSeries> columns;
  std::optional<ColumnLookup> lookup;
  std::int64_t edition = 0;
  /// This is the last member, so that its thread has ended before the others are destroyed.
  std::future<std::vector<ColumnSeries>> reading;

  void read_if_changed(std::launch how) {
    Stamps stamps;
    for (const fs::path& file : files) {
      std::error_code reported_by_the_reader;
      stamps.emplace_back(last_write_time(file, reported_by_the_reader),
                          file_size(file, reported_by_the_reader));
    }
    if (std::exchange(read_at, stamps) == stamps) return;
    reading = std::async(how, [this] {
      std::vector<ColumnSeries> read = read_column_files(files, strategy->columns, request);
      check_columns(*strategy, pairs, read);
      return read;
    });
  }

  void take_reading() {
    columns = reading.get();
    lookup.emplace(strategy->columns, pairs, columns);
    ++edition;
  }

  void finish_reading() {
    try {
      if (reading.valid()) take_reading();
    } catch (const InputError& error) {
      log_warning("{}; the columns stay as they were last read", error.what());
    }
  }
};

ColumnFiles::ColumnFiles(std::vector<fs::path> files, const StrategyModule& strategy,
                         std::vector<std::string> pairs, ColumnRequest request) {
  if (files.empty()) {
    check_columns(strategy, pairs, {});
    return;
  }
  state_ = std::make_shared<State>(
      State{std::move(files), &strategy, std::move(pairs), std::move(request)});
  state_->read_if_changed(std::launch::deferred);
  state_->take_reading();
}

bool ColumnFiles::refresh() {
  if (!state_) return true;
  if (!state_->reading.valid()) state_->read_if_changed(std::launch::async);
  if (state_->reading.valid() &&
      state_->reading.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
    return false;
  state_->finish_reading();
  return true;
}

std::vector<double> ColumnFiles::values_before(Millis close) {
  std::vector<double> values;
  if (!state_) return values;
  state_->finish_reading();
  state_->read_if_changed(std::launch::deferred);
  state_->finish_reading();
  lookup().append_values(close, values);
  return values;
}

const ColumnLookup& ColumnFiles::lookup() const { return state_->lookup.value(); }

std::size_t ColumnFiles::columns() const { return state_->strategy->columns.size(); }

std::int64_t ColumnFiles::edition() const { return state_ ? state_->edition : 0; }

}  // namespace lockstep
