#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/outbox.hpp"
#include "daemon/epochs/settings.hpp"
#include "kernels/execution/contract_rules.hpp"

namespace lockstep::engine {

/// What the engine last heard of one pair's market.
struct PairMarket {
  Listing listing;
  double bid = 0;
  double ask = 0;
  bool is_quoted = false;     ///< Those two are from a quote, and not from a close or a fill.
  double spread = undefined;  ///< The latest quote's, as a fraction of its price.
  double rate = 1;            ///< What a unit of the quote currency is worth in the account's.
  bool is_closed = false;     ///< The market is closed, or has hours and is not known to be open.
  bool in_hole = false;       ///< The latest bar had no candle for this pair.
  /// The pair's latest news is old, so its stop and target stay put, as they did at the venue.
  bool catching_up = false;
  double mark = 0;                ///< A perpetual's latest mark price, or 0 if that is not known.
  std::vector<MarginTier> tiers;  ///< A perpetual's.

  /// The price at which a position on that side could be left.
  double exit_price(double side) const { return side > 0 ? bid : ask; }
};

/// Keeps market time, and each traded pair's latest prices, listing and steps.
class Markets {
 public:
  /// `last_bar` is the journalled open of the latest bar, which this class keeps up to date.
  Markets(std::optional<Millis>& last_bar, Settings& settings, const BrokerCapabilities& broker,
          Outbox& outbox)
      : settings_(settings),
        broker_(broker),
        outbox_(outbox),
        last_bar_(last_bar),
        pairs_(settings.pairs.size()),
        candle_(last_bar.value_or(0)) {}

  int count() const { return static_cast<int>(pairs_.size()); }
  const PairMarket& operator[](int pair) const { return pairs_[pair]; }
  const std::string& name(int pair) const { return settings_.pairs[pair]; }
  const AccountSettings& account() const { return settings_.terms; }
  const Instrument& instrument(int pair) const { return settings_.instruments[pair]; }
  /// The engine uses these for sizes and levels. The prices of fills are the broker's.
  FillRules rules(int pair) const { return {account(), instrument(pair)}; }
  // These two are for perpetuals only.
  MarginTiers tiers(int pair) const { return MarginTiers(pairs_[pair].tiers); }
  ContractRules contract_rules(int pair) const {
    return {account(), instrument(pair), tiers(pair)};
  }
  /// Rounds a quantity down to the pair's lot. What this leaves out is dust.
  Decimal whole_lots(int pair, const Decimal& quantity) const;
  bool any_closed() const;
  bool all_closed() const;
  std::string describe_not_trading(int pair, bool has_position) const;
  std::string describe_delisting(int pair) const;

  Millis timeframe() const { return settings_.timeframe; }
  const std::optional<Millis>& last_bar() const { return last_bar_; }
  /// The open of the candle that the latest event belongs to.
  Millis candle() const { return candle_; }
  /// How long after that open the latest quote or bar came.
  Millis delay() const { return delay_; }
  /// Whether the daemon has been away at any time since the open of the latest bar.
  bool was_away() const { return was_away_; }

  void start(int pair, const Listing& listing, double last_close, bool has_position);
  /// Returns whether the pair's status or its steps have changed.
  bool set_listing(int pair, Listing listing, bool has_position);
  /// Throws std::logic_error for a bar that is not later than the last.
  void begin_bar(const Bar& bar);
  /// Notes that the pair has no candle in the latest bar, or that it has one.
  void set_hole(int pair, bool in_hole);
  /// Returns whether the quote shows that a market which refused orders has opened.
  bool on_quote(const ExecutableQuote& quote);
  void set_closed(int pair) { pairs_.at(pair).is_closed = true; }
  void set_rate(int pair, double rate) { pairs_.at(pair).rate = rate; }
  void set_mark(int pair, double price) { pairs_.at(pair).mark = price; }
  /// Takes the marks from that end of the bar's candles.
  void set_marks(const Bar& bar, double ContractCell::* mark);
  /// `stated` are the journal's latest from the venue, if it has any.
  void restore_tiers(int pair, const std::vector<MarginTier>& stated);
  void on_tiers(const MarginTiersStated& stated);
  /// Takes a close or a fill as both the bid and the ask.
  void set_price(int pair, double price) {
    pairs_[pair].bid = pairs_[pair].ask = price;
    pairs_[pair].is_quoted = false;
  }
  /// Returns the earlier value.
  bool set_catching_up(int pair, bool catching_up);
  void set_candle(Millis open) { candle_ = open; }

 private:
  Settings& settings_;
  const BrokerCapabilities& broker_;
  Outbox& outbox_;

  std::optional<Millis>& last_bar_;
  std::vector<PairMarket> pairs_;
  Millis candle_;
  Millis delay_ = 0;
  bool was_away_ = true;
};

}  // namespace lockstep::engine
