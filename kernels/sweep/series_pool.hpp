#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "kernels/model/ledger_store.hpp"

namespace lockstep {

/// Computes one of a strategy's shared series for a group of blocks, a tile at a time. Each
/// different setting is computed once, in one lane of a "source". A block whose lanes are those of
/// a source reads that source's values in place, and for any other block they are gathered.
///
/// Gathering from many sources takes longer than a simple average does. So for such a series, a
/// block whose lanes differ then gets a source of its own, which it shares only with blocks that
/// agree in every lane.
class SeriesPool {
 public:
  SeriesPool(const Kernel& kernel, const SeriesKind& kind, int setting_count)
      : kernel_(&kernel), kind_(&kind), setting_count_(setting_count) {}

  /// Adds the next block, whose settings are [setting][lane].
  void add_block(const double* settings, Millis timeframe);
  /// Must follow the last add_block().
  void measure(const Job& job);

  // A GPU takes only these from a pool, which it fills through the scalar kernel.
  const SeriesKind& kind() const { return *kind_; }
  int setting_count() const { return setting_count_; }
  std::size_t sources() const { return sources_.size(); }
  const double* settings_of(std::size_t source) const { return sources_[source].settings.data(); }
  std::size_t source_of(std::size_t set) const { return block_places_[set] / lanes(); }

  std::size_t state_bytes(int pairs) const;
  /// For one pair in one row of a tile.
  std::size_t value_bytes() const { return slots() * kind_->value_size; }

  void start(const Job& job);

  /// The values of the present tile. They are kept apart, so that a pool at rest takes no room for
  /// them.
  struct Values {
    AlignedDoubles memory;  ///< [slot]
    std::size_t each = 0;   ///< In doubles.
    std::size_t tile_first = SIZE_MAX;
    std::size_t computed = 0;  ///< How many sources have been through the tile.
    std::vector<int> gathered;
  };
  Values make_values(std::size_t cells) const;

  /// Every block must ask, in their order. The result lasts until the next call.
  const void* values_for(std::size_t block, const Job& job, const Tile& tile, Values& values);

 private:
  struct Source {
    AlignedDoubles settings;  ///< [setting][lane]
    std::size_t window_slots = 0;
    bool has_one_reader = false;
    std::size_t slot = 0;  ///< In Values::memory.
    AlignedDoubles states;
    AlignedDoubles arena;
  };

  std::size_t lanes() const { return kernel_->lanes; }
  /// One for each source whose values are kept through a tile, and one for gathered values. The
  /// sources that only one block reads take turns in two more.
  std::size_t slots() const { return kept_sources_ + (kept_sources_ < sources_.size() ? 3 : 1); }
  bool is_cheap(const double* settings, Millis timeframe) const;
  bool is_in_place(std::span<const int> places) const;
  /// Returns `source * lanes + lane` for the first of these `width` lanes, and adds them if they
  /// are new.
  int place_of(const double* settings, std::size_t width);
  SeriesCall call_of(Source& source, decltype(SeriesCall::function) function) const;

  const Kernel* kernel_;
  const SeriesKind* kind_;
  int setting_count_;
  std::map<std::vector<std::uint64_t>, int> places_;  ///< By the settings' bits.
  std::vector<std::uint64_t> key_;                    ///< Kept to save an allocation for each lane.
  std::size_t free_place_ = 0;  ///< The place after the last that a single lane has taken.
  bool is_cheap_ = false;
  std::size_t kept_sources_ = 0;
  std::vector<Source> sources_;
  std::vector<int> block_places_;  ///< [block][lane]
};

/// Adds the block to the pool of each series that its strategy lists. The first block makes them.
void add_to_pools(const Kernel& kernel, const Block& block, Millis timeframe, bool is_first,
                  std::vector<SeriesPool>& pools);

}  // namespace lockstep
