#include "data/formats/rows/row_faults.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/option_name.hpp"
#include "base/text.hpp"
#include "data/formats/rows/candle_check.hpp"

namespace lockstep {

void RowFaults::add(std::size_t row, std::string_view fault, const Prices& prices, Kind kind) {
  if (count_++ == 0) {
    first_row_ = row;
    first_ = fault;
    first_kind_ = kind;
    lowest_ = most_price;
  }
  if (kind != Kind::other) ++of_range_;
  double low = most_price;
  double high = 0;
  for (const double price : prices) {
    if (!is_price(price)) continue;
    low = std::min(low, price);
    high = std::max(high, price);
  }
  lowest_ = std::min(lowest_, low);
  highest_ = std::max(highest_, high);
  widest_ = std::max(widest_, high / low);
}

bool RowFaults::are_extreme(std::span<const Candle> sound) const {
  const auto beyond_all = [&](const auto& is_beyond) {
    return std::ranges::all_of(sound, is_beyond);
  };
  return beyond_all([&](const Candle& one) { return lowest_ < one.low; }) ||
         beyond_all([&](const Candle& one) { return highest_ > one.high; }) ||
         beyond_all([&](const Candle& one) { return widest_ > one.high / one.low; });
}

std::string RowFaults::refusal(std::span<const Candle> sound) const {
  const std::size_t rows = count_ + sound.size();
  if (of_range_ > 1 && 2 * of_range_ > rows) {
    return fmt::format(
        "{}, and the prices of {} of {} rows contradict each other, so the columns seem to be in "
        "another order; say which is which with {}, as in time,open,close,high,low,volume",
        first_, of_range_, rows, "layout"_option);
  }
  std::string text = first_ + "; correct or remove the row";
  if (first_kind_ == Kind::little_outside) {
    text += fmt::format(", or give {} to take open and close into the range", "widen_range"_option);
  } else if (20 * count_ <= rows && !are_extreme(sound)) {
    text += fmt::format(", or give {}", "skip_bad_rows"_option);
  }
  if (count_ > 1 && sound.empty())
    return text + fmt::format(" (every row has a fault; if the wrong column is read, give {})",
                              "layout"_option);
  if (count_ > 1) text += fmt::format(" ({} of {} rows have a fault)", count_, rows);
  return text;
}

std::string RowFaults::skipped(std::span<const Candle> sound) const {
  return fmt::format(
      "passed over {} with a fault ({}row {}: {}), of {} in all{}", counted(count_, "row"),
      count_ > 1 ? "the first is " : "", first_row_, first_, count_ + sound.size(),
      !sound.empty() && are_extreme(sound) ? ", and with that the file's most extreme prices" : "");
}

}  // namespace lockstep
