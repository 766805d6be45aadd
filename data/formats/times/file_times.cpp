#include "data/formats/times/file_times.hpp"

#include <algorithm>

#include "base/option_name.hpp"
#include "base/time/time.hpp"

namespace lockstep {
namespace {

/// Stands in for a row's offset until the zone is known.
constexpr std::int32_t is_local = INT32_MIN;

constexpr std::array first_parts{"day", "month", "year"};

std::size_t index_of(DateOrder order) { return static_cast<std::size_t>(order) - 1; }

}  // namespace

void FileTimes::Order::see(Millis time) {
  rises = rises || (least <= greatest && time > latest);
  falls = falls || (least <= greatest && time < latest);
  latest = time;
  least = std::min(least, time);
  greatest = std::max(greatest, time);
}

bool FileTimes::Order::beats(const Order& other) const {
  if (first_against > 0 || other.first_against > 0) return first_against == 0;
  const bool turns = rises && falls;
  if (turns != (other.rises && other.falls)) return !turns;
  return 2 * (greatest - least) < other.greatest - other.least;
}

std::string FileTimes::place(std::size_t row) const {
  return fmt::format("{}{}{}", reading_->name, row_label_, row);
}

void FileTimes::add(std::size_t row, const WrittenTime& time) {
  const std::size_t item = count_++;
  has_time_of_day_ = has_time_of_day_ || time.has_clock;
  if (!time.has_zone || time.offset_minutes != 0) {
    has_local_times_ = has_local_times_ || !time.has_zone;
    has_local_clock_ = has_local_clock_ || (!time.has_zone && time.has_clock);
    seconds_ahead_.resize(item);
    seconds_ahead_.push_back(time.has_zone ? 60 * time.offset_minutes : is_local);
  }
  if (time.date_mark == 0) return;
  days_later_.resize(item);
  days_later_.push_back(time.days_later);
  if (first_open_ == 0) first_open_ = row;
  if (first_doubtful_ == 0 && time.is_doubtful()) first_doubtful_ = row;
  all_dotted_ = all_dotted_ && (time.date_mark == '.' || !time.is_doubtful());
  all_dashed_ = all_dashed_ && time.date_mark == '-';
  for (std::size_t index = 0; index < orders_.size(); ++index) {
    Order& order = orders_.at(index);
    const std::int32_t days = time.days_later.at(index);
    if (days != no_such_date) {
      order.see(time.value + days * millis_per_day);
    } else if (order.first_against == 0) {
      order.first_against = row;
      order.instead =
          first_parts.at(std::ranges::find(time.days_later, 0) - time.days_later.begin());
    }
  }
}

void FileTimes::assume_zone(const TimeZone& zone, std::string why) {
  assumed_zone_ = zone;
  why_that_zone_ = std::move(why);
}

/// Whether the dates have the year first, as 24-01-31 may. With slashes or dots that is rare.
bool FileTimes::has_year_first() {
  const auto& [day, month, year] = orders_;
  if (year.first_against > 0) return false;
  if (day.first_against > 0 && month.first_against > 0) return true;
  const bool wins = year.beats(day) && year.beats(month);
  const bool loses = day.beats(year) || month.beats(year);
  if (all_dashed_ ? !wins && !loses : wins) {
    throw InputError("{}: the date may have its year first or last; give {} dmy, mdy or ymd",
                     place(first_open_), "date_order"_option);
  }
  if (all_dashed_) {
    reading_->warn(fmt::format("dates are read with the year {}; {} changes that",
                               wins ? "first" : "last", "date_order"_option));
  }
  return wins;
}

/// Returns `automatic` if each date can be read in only one way.
DateOrder FileTimes::choose_order() {
  if (const DateOrder given = reading_->rules.date_order; given != DateOrder::automatic) {
    const Order& order = orders_.at(index_of(given));
    if (order.first_against == 0) return given;
    throw InputError("{}: the date has its {} first, against {} {}", place(order.first_against),
                     order.instead, "date_order"_option, name_of(given));
  }
  if (has_year_first()) return DateOrder::ymd;
  if (first_doubtful_ == 0) return DateOrder::automatic;
  const std::size_t day_first = orders_[1].first_against;
  const std::size_t month_first = orders_[0].first_against;
  if (day_first > 0 && month_first > 0) {
    throw InputError(
        "{}: the date has its {} first, and that of row {} its {}; write all dates one way",
        place(month_first), orders_[0].instead, day_first, orders_[1].instead);
  }
  if (day_first > 0 || month_first > 0) {
    reading_->remark(fmt::format("dates have the {} first, as row {} shows",
                                 day_first > 0 ? "day" : "month",
                                 std::max(day_first, month_first)));
    return day_first > 0 ? DateOrder::dmy : DateOrder::mdy;
  }
  if (!all_dotted_) {
    throw InputError(
        "{}: the date may have its day or its month first, and no row shows which; give {} dmy or "
        "mdy",
        place(first_doubtful_), "date_order"_option);
  }
  reading_->warn(fmt::format("dates with dots are read with the day first; {} mdy changes that",
                             "date_order"_option));
  return DateOrder::dmy;
}

void FileTimes::move_to_utc(const Items& items, const TimeZone& zone) {
  const bool rises = items.time(0) <= items.time(count_ - 1);
  for (std::size_t item = 0; item < seconds_ahead_.size(); ++item) {
    if (seconds_ahead_[item] != is_local) continue;
    Millis& time = items.time(item);
    const Millis local = time;
    auto moments = zone.in_utc(local);
    // Some zones skip midnight itself, and the day then begins an hour later.
    if (!moments && !has_local_clock_) moments = zone.in_utc(local + millis_per_hour);
    if (!moments) {
      const std::string text = format_time(local);
      throw InputError("{}: {} does not exist in {}, where summer time skips it; check {}",
                       reading_->name, text.substr(0, text.size() - 1), zone.name(),
                       "timezone"_option);
    }
    // A time in the repeated hour is its second occurrence if the first would not follow the
    // previous row.
    time = rises ? moments->earlier : moments->later;
    if (const auto before =
            moments->earlier == moments->later ? std::nullopt : items.before(item)) {
      if (rises && time <= items.time(*before)) time = moments->later;
      if (!rises && time >= items.time(*before)) time = moments->earlier;
    }
    seconds_ahead_[item] = static_cast<std::int32_t>((local - time) / millis_per_second);
  }
}

void FileTimes::settle_zone(const Items& items) {
  if (const std::optional<TimeZone>& given = reading_->rules.zone) {
    move_to_utc(items, *given);
  } else if (assumed_zone_) {
    move_to_utc(items, *assumed_zone_);
    reading_->warn(fmt::format("times are read as {}, {}; {} changes that", assumed_zone_->name(),
                               why_that_zone_, "timezone"_option));
  } else {
    std::ranges::replace(seconds_ahead_, is_local, 0);
    if (has_local_clock_) {
      reading_->warn(fmt::format("times name no zone, and are read as UTC; {} changes that",
                                 "timezone"_option));
    } else {
      reading_->remark("dates are read as midnight in UTC");
    }
  }
}

void FileTimes::settle(const Items& items) {
  if (const DateOrder order = first_open_ > 0 ? choose_order() : DateOrder::automatic;
      order != DateOrder::automatic) {
    for (std::size_t item = 0; item < days_later_.size(); ++item)
      items.time(item) += days_later_[item].at(index_of(order)) * millis_per_day;
  }
  days_later_ = {};
  if (has_local_times_) settle_zone(items);
  reading_->stamping.has_time_of_day = has_time_of_day_;
  if (std::ranges::all_of(seconds_ahead_, [](std::int32_t ahead) { return ahead == 0; })) return;
  seconds_ahead_.resize(count_);
  std::vector<FileClock::Step> rows(count_);
  for (std::size_t item = 0; item < count_; ++item)
    rows[item] = {items.time(item), seconds_ahead_[item] * millis_per_second};
  reading_->stamping.clock = FileClock::of_rows(std::move(rows));
}

}  // namespace lockstep
