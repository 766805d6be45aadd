#include "exchange/data/candle_rows.hpp"

#include <algorithm>

#include "base/time.hpp"
#include "exchange/data/candle_check.hpp"

namespace lockstep {
namespace {

std::string local_text(Millis time) {
  std::string text = format_time(time);
  text.pop_back();
  return text;
}

}  // namespace

std::string CandleRows::place(std::size_t row) const {
  return fmt::format("{}{}{}", reading_->name, row_label_, row);
}

void CandleRows::add(std::size_t row, const WrittenTime& time, Candle candle) {
  candle.time = time.value;
  if (const auto fault = candle_fault(candle)) {
    refuse(row, *fault);
    return;
  }
  if (candles_.size() == most_candles) {
    throw InputError("{}: holds more than {} candles; split it", reading_->name, most_candles);
  }
  std::size_t& first_row = first_row_of_.at(static_cast<std::size_t>(time.shape));
  if (first_row == 0) first_row = row;
  if (time.shape == DateShape::either && !time.is_dotted) all_dotted_ = false;
  if (!time.has_zone && time.has_clock) has_local_clock_ = true;
  if (!time.has_zone || time.shape == DateShape::either) {
    unsettled_.resize(candles_.size());
    unsettled_.push_back({time.days_to_month_first, !time.has_zone});
  }
  candles_.push_back(candle);
}

void CandleRows::pass_over(std::size_t row, const char* kind, std::string_view text) {
  Passed& passed = passed_[kind];
  if (passed.count++ > 0) return;
  passed.first = fmt::format("row {}{}{}", row, text.empty() ? "" : ": ", text);
}

void CandleRows::refuse(std::size_t row, std::string_view fault) {
  if (!reading_->rules.skip_bad_rows) {
    throw InputError("{}: {}; correct or remove the row, or give --skip-bad-rows", place(row),
                     fault);
  }
  pass_over(row, "with a fault", fault);
}

void CandleRows::assume_zone(const TimeZone& zone, std::string why) {
  assumed_zone_ = zone;
  why_that_zone_ = std::move(why);
}

void CandleRows::reached(double share) {
  if (reading_->on_progress) reading_->on_progress(share);
  // Room that is never touched costs no memory, and growing by copying would double it.
  const double expected = share > 0 ? static_cast<double>(candles_.size()) / share : 0;
  if (expected > static_cast<double>(candles_.capacity())) {
    reserve(static_cast<std::size_t>(std::min(1.5 * expected, static_cast<double>(most_candles))));
  }
}

bool CandleRows::is_month_first() {
  const auto row_of = [&](DateShape shape) {
    return first_row_of_.at(static_cast<std::size_t>(shape));
  };
  const std::size_t day_first = row_of(DateShape::day_first);
  const std::size_t month_first = row_of(DateShape::month_first);
  const DateOrder given = reading_->rules.date_order;
  if (given == DateOrder::dmy && month_first > 0)
    throw InputError("{}: the date has its month first, against --date-order dmy",
                     place(month_first));
  if (given == DateOrder::mdy && day_first > 0)
    throw InputError("{}: the date has its day first, against --date-order mdy", place(day_first));
  if (given != DateOrder::automatic || row_of(DateShape::either) == 0)
    return given == DateOrder::mdy;
  if (day_first > 0 && month_first > 0) {
    throw InputError(
        "{}: the date has its month first, and that of row {} its day; write all dates one way",
        place(month_first), day_first);
  }
  if (day_first > 0 || month_first > 0) {
    reading_->remark(fmt::format("dates have the {} first, as row {} shows",
                                 day_first > 0 ? "day" : "month",
                                 std::max(day_first, month_first)));
    return month_first > 0;
  }
  if (!all_dotted_) {
    throw InputError(
        "{}: the date may have its day or its month first, and no row shows which; give "
        "--date-order dmy or mdy",
        place(row_of(DateShape::either)));
  }
  reading_->warn("dates with dots are read with the day first; --date-order mdy changes that");
  return false;
}

void CandleRows::move_to_utc(const TimeZone& zone) {
  const bool rises = candles_.front().time <= candles_.back().time;
  for (std::size_t row = 0; row < unsettled_.size(); ++row) {
    if (!unsettled_[row].is_local) continue;
    Candle& candle = candles_[row];
    const auto moments = zone.in_utc(candle.time);
    if (!moments) {
      throw InputError("{}: {} does not exist in {}, where summer time skips it; check --timezone",
                       reading_->name, local_text(candle.time), zone.name());
    }
    // An hour that comes twice is on its second turn once the clock has failed to advance.
    candle.time = rises ? moments->earlier : moments->later;
    if (row == 0 || candle == candles_[row - 1]) continue;
    const Millis before = candles_[row - 1].time;
    if (rises && candle.time <= before) candle.time = moments->later;
    if (!rises && candle.time >= before) candle.time = moments->earlier;
  }
  if (std::ranges::any_of(
          candles_, [](const Candle& one) { return one.time < 0 || one.time >= end_of_time; })) {
    throw InputError("{}: in UTC, a time is not between the years 1970 and 9999", reading_->name);
  }
}

void CandleRows::settle_times() {
  if (is_month_first()) {
    for (std::size_t row = 0; row < unsettled_.size(); ++row)
      candles_[row].time += unsettled_[row].days_to_month_first * millis_per_day;
  }
  const std::optional<TimeZone>& given = reading_->rules.zone;
  if (std::ranges::none_of(unsettled_, &Unsettled::is_local)) {
    if (given) reading_->warn("its times tell their own zone, so --timezone changes nothing");
  } else if (given) {
    move_to_utc(*given);
  } else if (assumed_zone_) {
    move_to_utc(*assumed_zone_);
    reading_->warn(fmt::format("times are read as {}, {}; --timezone changes that",
                               assumed_zone_->name(), why_that_zone_));
  } else if (has_local_clock_) {
    reading_->warn("times name no zone, and are read as UTC; --timezone changes that");
  } else {
    reading_->remark("dates are read as midnight in UTC");
  }
}

std::vector<Candle> CandleRows::finish() {
  std::vector<std::string> passed;
  passed.reserve(passed_.size());
  for (const auto& [kind, rows] : passed_) {
    passed.push_back(fmt::format("passed over {} {} ({}{})", counted(rows.count, "row"), kind,
                                 rows.count > 1 ? "the first is " : "", rows.first));
    reading_->warn(passed.back());
  }
  if (candles_.empty()) {
    throw InputError("{}: there are no candles; {}", reading_->name,
                     passed.empty() ? "add rows under the header" : join(passed, "; "));
  }
  if (missing_volumes_ > 0)
    reading_->warn(fmt::format("the volume is missing in {}, and is 0 there",
                               counted(missing_volumes_, "row")));
  settle_times();
  unsettled_ = {};
  put_in_order(candles_, *reading_);
  return std::move(candles_);
}

}  // namespace lockstep
