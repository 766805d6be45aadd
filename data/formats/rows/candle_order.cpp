#include "data/formats/rows/candle_order.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include <sys/mman.h>

#include "base/option_name.hpp"
#include "base/time/time.hpp"

namespace lockstep {
namespace {

/// Sorts stably, so that candles of one time keep their order.
void sort_by_time(std::vector<Candle>& candles) {
  std::vector<std::uint32_t> from(candles.size());
  std::iota(from.begin(), from.end(), 0);
  std::ranges::sort(from, {}, [&](std::uint32_t row) { return std::pair(candles[row].time, row); });
  // The order is applied in place, cycle by cycle, so that memory does not double.
  for (std::uint32_t start = 0; start < from.size(); ++start) {
    std::uint32_t row = start;
    while (from[row] != start) {
      std::swap(candles[row], candles[from[row]]);
      row = std::exchange(from[row], row);
    }
    from[row] = row;
  }
}

std::string describe(const Candle& candle) {
  return fmt::format("{} {} {} {} {}", candle.open, candle.high, candle.low, candle.close,
                     candle.volume);
}

void drop_repeats(std::vector<Candle>& candles, Reading& reading) {
  std::size_t kept = 0;
  std::size_t repeats = 0;
  std::size_t conflicts = 0;
  for (const Candle& candle : candles) {
    if (kept == 0 || candle.time != candles[kept - 1].time) {
      candles[kept++] = candle;
    } else if (candle == candles[kept - 1]) {
      ++repeats;
    } else if (reading.rules.duplicates == Duplicates::refuse) {
      throw InputError(
          "{}: {} comes twice, with different values ({}, and {}); remove the wrong row, or give "
          "{} first or last",
          reading.name, format_time(candle.time), describe(candles[kept - 1]), describe(candle),
          "duplicates"_option);
    } else {
      ++conflicts;
      if (reading.rules.duplicates == Duplicates::last) candles[kept - 1] = candle;
    }
  }
  candles.resize(kept);
  if (repeats > 0)
    reading.remark(fmt::format("passed over {} of the same candle", counted(repeats, "repeat")));
  if (conflicts > 0) {
    reading.warn(fmt::format("of candles that share a time and differ, kept the {} and dropped {}",
                             name_of(reading.rules.duplicates), conflicts));
  }
}

}  // namespace

void reserve_candles(std::vector<Candle>& candles, std::size_t count) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  candles.reserve(count);
  void* start = candles.data();
  std::size_t room = candles.capacity() * sizeof(Candle);
  if (std::align(huge_page, huge_page, start, room) != nullptr)
    madvise(start, room / huge_page * huge_page, MADV_HUGEPAGE);
}

void put_in_order(std::vector<Candle>& candles, Reading& reading) {
  const bool rises = std::ranges::is_sorted(candles, {}, &Candle::time);
  reading.was_reordered = !rises;
  const bool falls = !rises && std::ranges::is_sorted(candles, std::greater(), &Candle::time);
  if (!rises && !falls) {
    sort_by_time(candles);
    reading.remark("the rows are out of order, and were sorted by time");
  }
  drop_repeats(candles, reading);
  if (falls) {
    std::ranges::reverse(candles);
    reading.remark("the rows run newest first");
  }
}

}  // namespace lockstep
