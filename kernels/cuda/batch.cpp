#include "kernels/cuda/batch.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace lockstep {
namespace {

/// Each series' values begin at a sector of the cache, which also suits any value's alignment.
std::size_t bytes_of_values(const SeriesPool& pool, std::size_t sources) {
  constexpr std::size_t sector = 32;
  return (sources * pool.kind().value_size + sector - 1) / sector * sector;
}

std::size_t rows_in_a_tile(std::size_t sets, std::size_t pairs, std::size_t cell_bytes) {
  // The values should stay in the second-level cache, but each tile loads and stores every set.
  constexpr std::size_t wanted_bytes = std::size_t{16} << 20U;
  constexpr std::size_t fewest_rows = 32;
  const std::size_t fitting = std::max(wanted_bytes / (pairs * cell_bytes + 1), fewest_rows);
  // A GPU that also drives a display ends a launch that lasts for seconds.
  constexpr std::size_t most_cells = 8192;
  constexpr std::size_t most_evaluations = std::size_t{1} << 30U;
  return std::min(fitting, std::min(most_cells, most_evaluations / sets) / pairs);
}

}  // namespace

BatchMemory::BatchMemory(const Blueprint& blueprint, std::size_t capacity, std::size_t most_rows)
    : blueprint_(&blueprint), series_(blueprint.pools.size()) {
  take(capacity * sizeof(Summary));
  inputs_start_ = bytes_;
  params_ = take(capacity * blueprint.sets.params * sizeof(double));
  ticks_ = take(blueprint.ticks.size() * sizeof(double));
  shares_ = take(series_.size() * sizeof(SeriesShare));
  places_ = take(series_.size() * capacity * sizeof(unsigned));
  std::size_t cell_bytes = 0;
  for (std::size_t index = 0; index < series_.size(); ++index) {
    const SeriesPool& pool = blueprint.pools[index];
    const std::size_t sources = blueprint.has_paths ? capacity : std::min(capacity, pool.sources());
    series_[index] = {sources, take(sources * pool.setting_count() * sizeof(double))};
    cell_bytes += bytes_of_values(pool, sources);
  }
  inputs_end_ = bytes_;

  strategies_ = take(blueprint.launch.strategies.bytes_for(capacity));
  books_ = take(blueprint.launch.books.bytes_for(capacity));
  for (std::size_t index = 0; index < series_.size(); ++index) {
    series_[index].memory = take(
        blueprint.shares[index].memory.bytes_for(series_[index].most_sources * blueprint.pairs));
  }
  tile_rows_ = std::max<std::size_t>(
      std::min(rows_in_a_tile(capacity, blueprint.pairs, cell_bytes), most_rows), 1);
  values_ = take(tile_rows_ * blueprint.pairs * cell_bytes);
}

std::size_t BatchMemory::take(std::size_t bytes) {
  constexpr std::size_t line = 128;
  return std::exchange(bytes_, bytes_ + (bytes + line - 1) / line * line);
}

std::vector<std::size_t> BatchMemory::place_sets(const SeriesPool& pool, std::size_t first,
                                                 std::size_t first_value,
                                                 std::span<unsigned> places) const {
  std::vector<std::size_t> sources;
  std::vector<std::size_t> numbers(pool.sources(), SIZE_MAX);
  for (std::size_t set = 0; set < places.size(); ++set) {
    const std::size_t source = pool.source_of(first + set);
    if (numbers[source] == SIZE_MAX || blueprint_->has_paths) {
      numbers[source] = sources.size();
      sources.push_back(source);
    }
    places[set] = static_cast<unsigned>(first_value + numbers[source] * pool.kind().value_size);
  }
  return sources;
}

Launch BatchMemory::fill(std::size_t first, std::size_t count, std::byte* host,
                         std::byte* device) const {
  const Blueprint& blueprint = *blueprint_;
  const auto doubles = [](std::byte* bytes) { return reinterpret_cast<double*>(bytes); };
  std::copy_n(blueprint.sets[first].data(), count * blueprint.sets.params, doubles(host + params_));
  std::ranges::copy(blueprint.ticks, doubles(host + ticks_));

  Launch launch = blueprint.launch;
  launch.sets = count;
  launch.params = doubles(device + params_);
  launch.ticks = doubles(device + ticks_);
  launch.summaries = reinterpret_cast<Summary*>(device);
  launch.strategies.start = doubles(device + strategies_);
  launch.books.start = doubles(device + books_);
  SharedValues& shared = launch.shared;
  shared = {.series = reinterpret_cast<const SeriesShare*>(device + shares_),
            .cells = device + values_,
            .places = reinterpret_cast<const unsigned*>(device + places_)};

  for (std::size_t index = 0; index < series_.size(); ++index) {
    const SeriesPool& pool = blueprint.pools[index];
    const std::vector<std::size_t> sources =
        place_sets(pool, first, shared.cell_bytes,
                   {reinterpret_cast<unsigned*>(host + places_) + index * count, count});
    double* settings = doubles(host + series_[index].settings);
    for (const std::size_t source : sources)
      settings = std::copy_n(pool.settings_of(source), pool.setting_count(), settings);

    SeriesShare& share =
        *new (host + shares_ + index * sizeof(SeriesShare)) SeriesShare(blueprint.shares[index]);
    share.first_thread = shared.threads;
    share.sources = sources.size();
    share.settings = doubles(device + series_[index].settings);
    share.first_value = shared.cell_bytes;
    share.memory.start = doubles(device + series_[index].memory);
    // A warp that ran two series would run one after the other.
    const std::size_t threads = sources.size() * blueprint.pairs;
    shared.threads += (threads + warp_threads - 1) / warp_threads * warp_threads;
    shared.cell_bytes += bytes_of_values(pool, sources.size());
  }
  return launch;
}

BatchKernels::BatchKernels(const Device& device, const Handle& module, std::string_view name,
                           GpuKernel trader)
    : device_(&device) {
  const std::string prefix = "lockstep_" + std::string(name);
  start_ = device.kernel(module, prefix + "_start");
  series_ = device.kernel(module, prefix + "_series");
  trader_ =
      device.kernel(module, prefix + (trader == GpuKernel::one_pair ? "_one_pair" : "_portfolio"));
}

void BatchKernels::compute_series(const Launch& launch) const {
  if (launch.shared.threads > 0) device_->launch(series_, launch, launch.shared.threads);
}

void BatchKernels::start(Launch& launch) const {
  launch.first_row = launch.end_row = launch.job.first_row;
  Launch starting = launch;
  starting.starts = true;
  device_->launch(start_, starting, launch.sets);
  compute_series(starting);
}

bool BatchKernels::advance(Launch& launch, std::size_t tile_rows) const {
  const Job& job = launch.job;
  launch.first_row = launch.end_row;
  if (launch.first_row + 1 >= job.rows) return false;
  launch.end_row = std::min(
      {launch.first_row + tile_rows, job.rows - 1, launch.trades() ? job.rows : job.warmup_rows});
  compute_series(launch);
  device_->launch(trader_, launch, launch.sets);
  return true;
}

void BatchKernels::finish(Launch launch) const {
  launch.first_row = launch.end_row;
  launch.finishes = true;
  device_->launch(trader_, launch, launch.sets);
}

}  // namespace lockstep
