#pragma once

#include "daemon/journal/queries/evidence.hpp"
#include "kernels/execution/fill_rules.hpp"

namespace lockstep {

/// One trade, made again by the fill rules, but for the facts that it takes from the journal: those
/// of every cause up to `through`. It takes none that the journal has no evidence of.
class CounterfactualTrade {
 public:
  /// `unjournalled` sizes an entry of which the journal knows nothing.
  CounterfactualTrade(const Evidence& evidence, Cause through, const Entry& entry,
                      const BuyingPower& unjournalled);

  struct Conditions {
    AccountSettings terms;     ///< That fills are made on.
    AccountSettings reckoned;  ///< That levels are set by.
    Instrument instrument;
    double spread = 0;
    double rate = 1;
  };
  /// Makes the candle's fills. `previous` is the open of the candle before it.
  void trade(const Candle& candle, Millis previous, const Conditions& conditions);
  /// Takes what the strategy asked at its close.
  void revise(const Decision& asked, const Candle& candle, const Instrument& instrument);
  /// The backtest was closed out at the end of this trade, which one pair alone cannot show.
  void expect_closeout(const Trade& trade) { closeout_ = trade; }
  Plan& plan() { return books_.plan; }
  void close_at(const Candle& candle);

  PositionState<double> held() const;
  bool is_over(Millis time) const;
  /// Nothing if it never entered.
  std::optional<Trade> outcome() const;
  /// What the journal says of the fact `through`, if that was used.
  const std::string& remark() const { return remark_; }

 private:
  struct Turn {
    const Candle& candle;
    const AccountSettings& terms;
    const AccountSettings& reckoned;
    const Instrument& instrument;
    BidAsk quotes;
    FillRules rules;
    FillRules reckoning;
    std::vector<LiveFill> live;
    double rate;
  };

  /// What a candle changes.
  struct Accounts {
    RoundTrip trip;
    Plan plan;
    Entry entry;  ///< The latest that was placed. It may fill after the plan has let it go.
    double quantity = 0;
    OrderId live_order = 0;
    bool is_copied = false;  ///< Its fills are those of that order.
    double scale = 1;        ///< Its quantity over that order's.
    Millis counted_signal = -1;
    bool has_entered = false;
    std::set<OrderRole> exits;  ///< In the latest candle.
    double kept = 0;            ///< By the latest of those.
    Levels levels_met;
    MarginBasis footing;
  };

  bool knows(Cause cause) const { return cause <= through_; }
  void remark_on(Cause cause, const std::string& text);

  void trade_by_rules(const Turn& turn);
  void trade_as_journalled(const Turn& turn);
  void copy_late_fills(const Turn& turn);
  void place_entry(const Turn& turn);
  LimitFill make_entry(const Turn& turn);
  void enter(const Turn& turn, double quantity, double price, const LiveFill* live);
  void leave_by_rule(const Turn& turn, const LevelExit& exit, double keep = 0);
  void leave(const Turn& turn, OrderRole role, double kept, double price, const LiveFill* live);

  double holding_cost(const Turn& turn, bool closes) const;

  bool is_disturbed(const Turn& turn, Millis previous, double held_before);
  static double leeway(const Turn& turn, double quantity);
  bool venue_decided(const Turn& turn, const std::set<OrderRole>& live_exits) const;
  bool is_own_level(const Turn& turn, OrderRole role, double price) const;

  const Evidence* evidence_;
  Cause through_;
  BuyingPower first_means_;
  Accounts books_;
  Levels earlier_levels_;  ///< Before the latest close. The venue has them until they are replaced.
  std::string remark_;
  std::optional<Trade> closeout_;
};

}  // namespace lockstep
