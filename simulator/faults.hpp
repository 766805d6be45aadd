#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>

#include "base/names.hpp"

namespace lockstep::sim {

/// The faults of a simulated account. docs/exchange.md and docs/oanda.md say what each does.
LOCKSTEP_NAMED_ENUM(Fault, lost_reply, slow_reply, server_error, overload, lag, cancel_race,
                    split_fill, partial_fill, expire, refuse_stop, stop_fails, venue_cancel,
                    rate_limit, clock, drop_event, cut_user_stream, shutdown, terminate,
                    refuse_order, silent_stream, no_fill, stop_expires, order_pause, orders_used,
                    unavailable, late_event, repeat_event, key_expires, stop_not_found,
                    late_funding, deleverage, stop_stalls);

/// The faults from this one on are those of Binance USD-M alone.
inline constexpr Fault first_fault_of_perpetuals = Fault::unavailable;

/// Throws an InputError for an unknown name, or one of those that the venue `lacks`.
inline Fault fault_named(std::string_view name, std::initializer_list<Fault> lacks,
                         bool has_perpetuals = false) {
  const auto fault = from_name<Fault>(name);
  if (std::ranges::count(lacks, fault) > 0 ||
      (fault >= first_fault_of_perpetuals && !has_perpetuals)) {
    throw InputError("this venue has no fault {}", name);
  }
  return fault;
}

/// Decides when a fault strikes, and is the account's only source of randomness.
class FaultDice {
 public:
  explicit FaultDice(std::uint32_t seed) : random_(seed) {}

  void set_chance(Fault fault, double chance) {
    const bool is_chance = chance >= 0 && chance <= 1;
    if (!is_chance) throw InputError("{} is not a chance; give 0 to 1", chance);
    setting(fault).chance = chance;
  }
  void inject(Fault fault, int times) {
    if (times < 0) throw InputError("{} is not a count; give 0 or more", times);
    setting(fault).injected += times;
  }
  void clear() { settings_ = {}; }

  /// Call it once at each opportunity.
  bool strikes(Fault fault) {
    if (take_injected(fault)) return true;
    const double chance = setting(fault).chance;
    return chance > 0 && static_cast<double>(random_()) < chance * 0x1p32;
  }

  bool take_injected(Fault fault) {
    if (setting(fault).injected == 0) return false;
    --setting(fault).injected;
    return true;
  }

  /// Draws a number with both ends included. The standard distributions are not used, because they
  /// differ between libraries.
  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

 private:
  struct Setting {
    double chance = 0;
    std::int64_t injected = 0;
  };

  Setting& setting(Fault fault) { return settings_.at(static_cast<std::size_t>(fault)); }

  std::mt19937 random_;
  std::array<Setting, enum_names<Fault>.size()> settings_{};
};

}  // namespace lockstep::sim
