#include "kernels/sweep/series_pool.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace lockstep {
namespace {

struct PoolFiller {
  const Kernel& kernel;
  std::vector<SeriesPool>& pools;
  bool is_first;
  std::size_t series = 0;
  bool fits = true;

  static void hear(void* self, const SeriesKind& kind, const double* settings, int count) {
    auto& own = *static_cast<PoolFiller*>(self);
    if (own.is_first) own.pools.emplace_back(own.kernel, kind, count);
    const std::size_t index = own.series++;
    own.fits = own.fits && index < own.pools.size() && &own.pools[index].kind() == &kind &&
               own.pools[index].setting_count() == count;
    if (own.fits) own.pools[index].add_block(settings);
  }
};

}  // namespace

void add_to_pools(const Kernel& kernel, const Block& block, Millis timeframe, bool is_first,
                  std::vector<SeriesPool>& pools) {
  PoolFiller filler{kernel, pools, is_first};
  kernel.list_series(block, timeframe, {&filler, &PoolFiller::hear});
  if (!filler.fits || filler.series != pools.size())
    throw std::runtime_error("list_shared must list the same series for every parameter set");
}

int SeriesPool::place_of(const double* settings, std::size_t width) {
  key_.clear();
  for (int setting = 0; setting < setting_count_; ++setting) {
    for (std::size_t lane = 0; lane < width; ++lane)
      key_.push_back(std::bit_cast<std::uint64_t>(settings[setting * lanes() + lane]));
  }
  const auto [found, is_new] = places_.try_emplace(key_, lanes_taken_);
  if (!is_new) return found->second;

  const std::size_t first = lanes_taken_ % lanes();
  if (first == 0) sources_.emplace_back().settings.assign(setting_count_ * lanes(), 0);
  // Lanes that no one has taken yet repeat the last that is taken.
  for (int setting = 0; setting < setting_count_; ++setting) {
    for (std::size_t lane = first; lane < lanes(); ++lane) {
      sources_.back().settings.data()[setting * lanes() + lane] =
          settings[setting * lanes() + std::min(lane - first, width - 1)];
    }
  }
  lanes_taken_ += width;
  return found->second;
}

void SeriesPool::add_block(const double* settings) {
  if (kind_->is_all_reals) {
    for (std::size_t lane = 0; lane < lanes(); ++lane)
      block_places_.push_back(place_of(settings + lane, 1));
    return;
  }
  // Other values cannot be taken apart, so only blocks that agree in every lane share them.
  const int first = place_of(settings, lanes());
  for (int lane = 0; lane < kernel_->lanes; ++lane) block_places_.push_back(first + lane);
}

void SeriesPool::measure(const Job& job) {
  places_.clear();
  for (Source& source : sources_) {
    source.window_slots = kernel_->call_series(job, {.function = kind_->start,
                                                     .settings = source.settings.data(),
                                                     .setting_count = setting_count_});
  }
}

std::size_t SeriesPool::state_bytes(int pairs) const {
  std::size_t bytes = 0;
  for (const Source& source : sources_)
    bytes += pairs * (kind_->state_size + source.window_slots * lanes() * sizeof(double));
  return bytes + block_places_.size() * sizeof(int);
}

SeriesCall SeriesPool::call_of(Source& source, decltype(SeriesCall::function) function) const {
  return {.function = function,
          .settings = source.settings.data(),
          .setting_count = setting_count_,
          .states = source.states.data(),
          .arena = source.arena.data()};
}

void SeriesPool::start(const Job& job) {
  for (Source& source : sources_) {
    source.states.assign_bytes(kind_->state_size * job.pairs);
    source.arena.assign(source.window_slots * job.pairs * lanes(), undefined);
    kernel_->call_series(job, call_of(source, kind_->start));
  }
}

SeriesPool::Values SeriesPool::make_values(std::size_t cells) const {
  const std::size_t lines = (cells * kind_->value_size + pack_alignment - 1) / pack_alignment;
  Values values{.each = lines * pack_alignment / sizeof(double)};
  values.memory.assign(values.each * (sources_.size() + 1), 0);
  return values;
}

const void* SeriesPool::values_for(std::size_t block, const Job& job, const Tile& tile,
                                   Values& values) {
  if (values.tile_first != tile.first) {
    values.tile_first = tile.first;
    values.computed = 0;
    values.gathered.clear();
  }
  // A source is computed just before its first reader, while its values can stay in the cache.
  const auto places = std::span(block_places_).subspan(block * lanes(), lanes());
  for (const std::size_t needed = std::ranges::max(places) / lanes(); values.computed <= needed;) {
    SeriesCall call = call_of(sources_[values.computed], kind_->compute);
    call.tile = &tile;
    call.values = values.memory.data() + values.computed++ * values.each;
    kernel_->call_series(job, call);
  }

  const std::size_t first = places.front();
  bool is_in_place = first % lanes() == 0;
  for (std::size_t lane = 1; is_in_place && lane < lanes(); ++lane)
    is_in_place =
        static_cast<std::size_t>(places[lane]) == std::min(first + lane, lanes_taken_ - 1);
  if (is_in_place) return values.memory.data() + first / lanes() * values.each;

  double* const gathered = values.memory.data() + sources_.size() * values.each;
  if (std::ranges::equal(places, values.gathered)) return gathered;
  values.gathered.clear();
  for (const int place : places)
    values.gathered.push_back(static_cast<int>(place / lanes() * values.each + place % lanes()));
  const std::size_t reals = kind_->value_size / sizeof(double) / lanes();
  lane_code_of(*kernel_).gather(values.memory.data(), values.gathered.data(),
                                tile.place(tile.rows, job.pairs - 1) * reals, gathered);
  values.gathered.assign(places.begin(), places.end());
  return gathered;
}

}  // namespace lockstep
