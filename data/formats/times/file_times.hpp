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

/// Collects the times of a candle or column file, and resolves what only all of them together show:
/// the order of day, month and year, and summer time. Failures are InputErrors that name the file.
class FileTimes {
 public:
  /// `row_label` goes between the file's name and a row's number.
  FileTimes(Reading& reading, std::string row_label)
      : reading_(&reading), row_label_(std::move(row_label)) {}

  /// For each call the caller keeps an item, whose time is `time.value` until settle() corrects it.
  void add(std::size_t row, const WrittenTime& time);
  /// Sets the zone that a vendor or a header implies. A zone that the user gave overrides it.
  void assume_zone(const TimeZone& zone, std::string why);

  /// Gives settle() access to the caller's items, by the order in which they were added.
  struct Items {
    std::function<Millis&(std::size_t)> time;
    /// The earlier item that this one must follow. It shows which occurrence of a repeated hour is
    /// meant.
    std::function<std::optional<std::size_t>(std::size_t)> before;
  };
  /// Converts the items' times to UTC, and sets Reading::stamping.
  void settle(const Items& items);

  std::string place(std::size_t row) const;
  /// Whether any time named no zone.
  bool has_local_times() const { return has_local_times_; }

 private:
  /// The evidence for one order of day, month and year.
  struct Order {
    std::size_t first_against = 0;  ///< The first row that is no date in this order, or 0.
    const char* instead = "";       ///< The part that this row has first instead.
    Millis least = INT64_MAX;
    Millis greatest = INT64_MIN;
    Millis latest = 0;
    bool rises = false;
    bool falls = false;

    void see(Millis time);
    /// Whether this order is the more plausible: its dates run one way, or else lie closer
    /// together.
    bool beats(const Order& other) const;
  };

  DateOrder choose_order();
  bool has_year_first();
  void move_to_utc(const Items& items, const TimeZone& zone);
  void settle_zone(const Items& items);

  Reading* reading_;
  std::string row_label_;
  std::size_t count_ = 0;
  // These two are indexed by item, and end at the last item that needs an entry.
  std::vector<std::array<std::int32_t, 3>> days_later_;
  std::vector<std::int32_t> seconds_ahead_;
  std::array<Order, 3> orders_;  ///< Day, month and year first, as in WrittenTime::days_later.
  std::size_t first_open_ = 0;   ///< The first row whose form does not fix its order, or 0.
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
