// The sets that are on a GPU together: their memory there, and the launches that run them.
#pragma once

#include "kernels/cuda/blueprint.hpp"
#include "kernels/cuda/driver.hpp"

namespace lockstep {

/// Divides one stretch of device memory for a batch of up to `capacity` sets. The summaries come
/// first, then the inputs that the host sends, and then what only the kernels touch.
class BatchMemory {
 public:
  /// A tile has no more than `most_rows`. The blueprint must outlive this object.
  BatchMemory(const Blueprint& blueprint, std::size_t capacity, std::size_t most_rows);

  std::size_t inputs_start() const { return inputs_start_; }
  std::size_t inputs_end() const { return inputs_end_; }
  std::size_t bytes() const { return bytes_; }
  std::size_t tile_rows() const { return tile_rows_; }

  /// Writes the inputs for `count` sets from `first` on, and returns their launch, without a job.
  /// `host` stands for the first inputs_end() bytes of `device`.
  Launch fill(std::size_t first, std::size_t count, std::byte* host, std::byte* device) const;

 private:
  /// The offsets, in bytes, of one series' parts.
  struct SeriesParts {
    std::size_t most_sources = 0;
    std::size_t settings = 0;
    std::size_t memory = 0;
  };

  std::size_t take(std::size_t bytes);
  /// Lists the pool's sources that these sets read, and writes where each set finds its value.
  std::vector<std::size_t> place_sets(const SeriesPool& pool, std::size_t first,
                                      std::size_t first_value, std::span<unsigned> places) const;

  const Blueprint* blueprint_;
  std::size_t bytes_ = 0;
  std::size_t tile_rows_ = 0;
  // The members below are offsets, in bytes.
  std::size_t inputs_start_ = 0;
  std::size_t params_ = 0;
  std::size_t ticks_ = 0;
  std::size_t shares_ = 0;
  std::size_t places_ = 0;
  std::size_t inputs_end_ = 0;
  std::size_t strategies_ = 0;
  std::size_t books_ = 0;
  std::size_t values_ = 0;
  std::vector<SeriesParts> series_;
};

/// One strategy's kernels on one device. Its functions only queue their launches.
class BatchKernels {
 public:
  BatchKernels(const Device& device, const Handle& module, std::string_view name, GpuKernel trader);

  /// Builds the sets, and puts the launch before the first row of its job.
  void start(Launch& launch) const;
  /// Takes the sets through the next tile. Returns false, and does nothing, if only the job's last
  /// row is left.
  bool advance(Launch& launch, std::size_t tile_rows) const;
  /// Writes the summaries. See Launch::finishes.
  void finish(Launch launch) const;

 private:
  void compute_series(const Launch& launch) const;

  const Device* device_;
  void* start_;
  void* series_;
  void* trader_;
};

}  // namespace lockstep
