#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/time/written_time.hpp"
#include "data/formats/reading.hpp"

namespace lockstep {

/// The times of a file of candles or of columns. It settles what only all of them show: the order
/// of day, month and year, and summer time. Failures are InputErrors that name the file.
class FileTimes {
 public:
  /// `row_label` goes between the file's name and a row's number.
  FileTimes(Reading& reading, std::string row_label)
      : reading_(&reading), row_label_(std::move(row_label)) {}

  /// The caller keeps an item for each, whose time is `time.value` until it is settled.
  void add(std::size_t row, const WrittenTime& time);
  /// For a vendor's or a header's zone. One that the user gave still comes first.
  void assume_zone(const TimeZone& zone, std::string why);

  struct Items {
    std::function<Millis&(std::size_t)> time;
    /// The earlier item that this one must follow, which tells the turn of an hour that comes
    /// twice.
    std::function<std::optional<std::size_t>(std::size_t)> before;
  };
  /// Puts the items' times in UTC, and sets the reading's stamping.
  void settle(const Items& items);

  std::string place(std::size_t row) const;
  /// Whether any time named no zone.
  bool has_local_times() const { return has_local_times_; }

 private:
  /// What the dates would be in one order.
  struct Order {
    std::size_t first_against = 0;  ///< A row, or 0.
    const char* instead = "";       ///< What that row has first.
    Millis least = INT64_MAX;
    Millis greatest = INT64_MIN;
    Millis latest = 0;
    bool rises = false;
    bool falls = false;

    void see(Millis time);
    /// Whether its dates run more like a file's: one way, or else closer together.
    bool beats(const Order& other) const;
  };

  DateOrder choose_order();
  bool has_year_first();
  void move_to_utc(const Items& items, const TimeZone& zone);
  void settle_zone(const Items& items);

  Reading* reading_;
  std::string row_label_;
  std::size_t count_ = 0;
  // Each goes up to the last item that needs it.
  std::vector<std::array<std::int32_t, 3>> days_later_;
  std::vector<std::int32_t> seconds_ahead_;
  std::array<Order, 3> orders_;  ///< As in WrittenTime::days_later.
  std::size_t first_open_ = 0;   ///< The first row whose order is open, or 0.
  std::size_t first_doubtful_ = 0;
  bool all_dotted_ = true;
  bool all_dashed_ = true;
  bool has_local_times_ = false;
  bool has_local_clock_ = false;
  bool has_time_of_day_ = false;
  std::optional<TimeZone> assumed_zone_;
  std::string why_that_zone_;
};

}  // namespace lockstep
