#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "exchange/core/order.hpp"
#include "exchange/venues/binance/usdm/account_payloads.hpp"

namespace lockstep::binance::usdm {

inline Decimal size_of(const Decimal& quantity) {
  return quantity < Decimal() ? Decimal() - quantity : quantity;
}
inline bool are_opposed(const Decimal& one, const Decimal& other) {
  return one * other < Decimal();
}

/// One symbol's position, as the account's trades have left it. Quantities are negative for shorts.
struct PairBook {
  /// A time in which the daemon held a position.
  struct Holding {
    Millis from = 0;
    std::optional<Millis> to;
  };

  /// A trade of an entry that had been given up as lost. It is part of `foreign` until the engine
  /// can take it.
  struct LateFill {
    AccountTrade trade;
    Decimal opened;  ///< The part of it that closed nothing of the daemon's.
    std::string name;
    Decimal stop;
  };

  std::optional<std::int64_t> cursor;  ///< The last trade that has been read from the list.
  Decimal held;
  Decimal foreign;  ///< The part of the venue's position that is not the daemon's.
  /// The entries' trades beyond the cursor that the stream has had booked, by id.
  std::map<std::int64_t, Decimal> ahead;
  std::vector<Holding> holdings;  ///< Those for which a payment may still come.
  std::int64_t last_stop = 0;     ///< The latest stop that the journal knows.
  Millis changed_at = 0;          ///< The time of the latest trade that has changed `held`.
  std::vector<LateFill> late_fills;
  /// By order: what had filled before a new journal's first trade, and is never booked. An entry
  /// can outlast the position that its first fills opened.
  std::map<std::int64_t, Decimal> skipped_fills;

  Decimal skipped_of(std::int64_t order) const;
  /// What the daemon held at the cursor.
  Decimal held_at_cursor() const;
  void change_held(const Decimal& change, Millis time);
};

/// What the broker has told the engine of the account. It is journalled as the bookmark, in one
/// commit with what changed it, so that no trade or payment is missed or booked twice.
class Books {
 public:
  /// The engine's positions overrule the bookmark's.
  void resume(const RecoveryState& journalled, std::vector<std::string> traded);
  std::string bookmark() const;

  int count() const { return static_cast<int>(traded_.size()); }
  PairBook& operator[](int pair) { return symbols_.at(traded_[pair]); }
  const PairBook& operator[](int pair) const { return symbols_.at(traded_[pair]); }
  /// Gives nothing for a symbol that is not traded.
  std::optional<int> pair_of(const std::string& symbol) const;

  Millis paid_until = 0;               ///< Every payment before this time has been booked.
  std::map<std::string, Millis> paid;  ///< The later ones that have been, by id.

 private:
  std::vector<std::string> traded_;
  /// A symbol that is no longer traded is kept, as it may be traded again.
  std::map<std::string, PairBook> symbols_;
};

}  // namespace lockstep::binance::usdm
