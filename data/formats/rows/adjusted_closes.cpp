#include "data/formats/rows/adjusted_closes.hpp"

#include <algorithm>

#include "base/option_name.hpp"
#include "data/formats/rows/candle_check.hpp"

namespace lockstep {

Candle adjusted_to(const Candle& candle, double adjusted_close) {
  // Dividing first keeps a high that equals the close equal to it, and any other above it.
  const auto moved = [&](double price) { return price / candle.close * adjusted_close; };
  return {candle.time,       moved(candle.open), moved(candle.high),
          moved(candle.low), adjusted_close,     candle.volume};
}

void AdjustedCloses::see(double close, double adjusted_close) {
  if (!is_price(adjusted_close)) return;
  const double ratio = adjusted_close / close;
  least_ratio_ = least_ratio_ == 0 ? ratio : std::min(least_ratio_, ratio);
  greatest_ratio_ = std::max(greatest_ratio_, ratio);
}

void AdjustedCloses::report(Reading& reading) const {
  // Rounding to cents makes the ratio vary by less than this.
  constexpr double least_parting = 1.01;
  if (reading.rules.adjusted && least_ratio_ == 0) {
    reading.warn(fmt::format("has no adjusted close, so {} changes nothing", "adjusted"_option));
  } else if (reading.rules.adjusted) {
    reading.remark("prices are scaled to the adjusted close");
  } else if (greatest_ratio_ > least_parting * least_ratio_) {
    reading.warn(
        fmt::format("Close and Adj Close part by {:.1f}%, so splits or dividends count as moves of "
                    "the price; {} uses the adjusted prices",
                    100 * (greatest_ratio_ / least_ratio_ - 1), "adjusted"_option));
  }
}

}  // namespace lockstep
