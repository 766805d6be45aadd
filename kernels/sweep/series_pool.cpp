#include "kernels/sweep/series_pool.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace lockstep {
namespace {

struct PoolFiller {
  const Kernel& kernel;
  std::vector<SeriesPool>& pools;
  Millis timeframe;
  bool is_first;
  std::size_t series = 0;
  bool fits = true;

  static void hear(void* self, const SeriesKind& kind, const double* settings, int count) {
    auto& own = *static_cast<PoolFiller*>(self);
    if (own.is_first) own.pools.emplace_back(own.kernel, kind, count);
    const std::size_t index = own.series++;
    own.fits = own.fits && index < own.pools.size() && &own.pools[index].kind() == &kind &&
               own.pools[index].setting_count() == count;
    if (own.fits) own.pools[index].add_block(settings, own.timeframe);
  }
};

}  // namespace

void add_to_pools(const Kernel& kernel, const Block& block, Millis timeframe, bool is_first,
                  std::vector<SeriesPool>& pools) {
  PoolFiller filler{kernel, pools, timeframe, is_first};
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
  const bool joins_a_source = width == 1 && free_place_ % lanes() != 0;
  const auto [found, is_new] =
      places_.try_emplace(key_, joins_a_source ? free_place_ : sources_.size() * lanes());
  const std::size_t place = found->second;
  if (is_new && !joins_a_source)
    sources_.emplace_back().settings.assign(setting_count_ * lanes(), 0);
  Source& source = sources_[place / lanes()];
  source.has_one_reader = is_new && width > 1;
  if (!is_new) return found->second;

  const std::size_t first = place % lanes();
  // Lanes that no one has taken yet repeat the last that is taken.
  for (int setting = 0; setting < setting_count_; ++setting) {
    for (std::size_t lane = first; lane < lanes(); ++lane) {
      source.settings.data()[setting * lanes() + lane] =
          settings[setting * lanes() + std::min(lane - first, width - 1)];
    }
  }
  if (width == 1) free_place_ = place + 1;
  return found->second;
}

/// The size of a series' state stands for its work. Windows are slow where lanes differ.
bool SeriesPool::is_cheap(const double* settings, Millis timeframe) const {
  constexpr std::size_t most_state_for_a_value = 24;
  const SeriesCall measuring{
      .function = kind_->start, .settings = settings, .setting_count = setting_count_};
  return kind_->state_size <= most_state_for_a_value * kind_->value_size &&
         kernel_->call_series({.timeframe = timeframe}, measuring) == 0;
}

void SeriesPool::add_block(const double* settings, Millis timeframe) {
  if (block_places_.empty()) is_cheap_ = lanes() > 1 && is_cheap(settings, timeframe);
  // So few stay in the cache, and are gathered about as fast as they are computed.
  constexpr std::size_t most_gathered_sources = 16;
  bool lanes_differ = false;
  for (std::size_t index = 0; index < setting_count_ * lanes(); ++index)
    lanes_differ = lanes_differ || settings[index] != settings[index - index % lanes()];
  const bool computes_its_own =
      is_cheap_ && lanes_differ && sources_.size() >= most_gathered_sources;
  // Values that are not all Reals cannot be taken apart.
  if (kind_->is_all_reals && !computes_its_own) {
    for (std::size_t lane = 0; lane < lanes(); ++lane)
      block_places_.push_back(place_of(settings + lane, 1));
    return;
  }
  const int first = place_of(settings, lanes());
  for (int lane = 0; lane < kernel_->lanes; ++lane) block_places_.push_back(first + lane);
}

void SeriesPool::measure(const Job& job) {
  places_.clear();
  kept_sources_ = std::ranges::count(sources_, false, &Source::has_one_reader);
  std::size_t slots = 0;
  std::size_t others = 0;
  for (Source& source : sources_) {
    source.slot = source.has_one_reader ? kept_sources_ + 1 + others++ % 2 : slots++;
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
  values.memory.assign(values.each * slots(), 0);
  return values;
}

bool SeriesPool::is_in_place(std::span<const int> places) const {
  const std::size_t first = places.front();
  // The source that single lanes are still filling repeats its last.
  const std::size_t end = free_place_ > first ? free_place_ : SIZE_MAX;
  for (std::size_t lane = 0; lane < lanes(); ++lane) {
    if (static_cast<std::size_t>(places[lane]) != std::min(first + lane, end - 1)) return false;
  }
  return first % lanes() == 0;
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
    Source& source = sources_[values.computed++];
    SeriesCall call = call_of(source, kind_->compute);
    call.tile = &tile;
    call.values = values.memory.data() + source.slot * values.each;
    if (kind_->computes_two && values.computed < sources_.size()) {
      Source& second = sources_[values.computed++];
      call.second_states = second.states.data();
      call.second_values = values.memory.data() + second.slot * values.each;
    }
    kernel_->call_series(job, call);
  }

  const auto offset_of = [&](std::size_t place) {
    return sources_[place / lanes()].slot * values.each + place % lanes();
  };
  if (is_in_place(places)) return values.memory.data() + offset_of(places.front());

  double* const gathered = values.memory.data() + kept_sources_ * values.each;
  if (std::ranges::equal(places, values.gathered)) return gathered;
  values.gathered.clear();
  for (const int place : places) values.gathered.push_back(static_cast<int>(offset_of(place)));
  const std::size_t reals = kind_->value_size / sizeof(double) / lanes();
  lane_code_of(*kernel_).gather(values.memory.data(), values.gathered.data(),
                                tile.place(tile.rows, job.pairs - 1) * reals, gathered);
  values.gathered.assign(places.begin(), places.end());
  return gathered;
}

}  // namespace lockstep
