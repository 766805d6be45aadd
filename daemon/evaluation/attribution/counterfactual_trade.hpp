#pragma once

#include "daemon/journal/queries/evidence.hpp"
#include "kernels/execution/fill_rules.hpp"
#include "kernels/execution/liquidation.hpp"

namespace lockstep {

/// Replays one trade by the backtest's fill rules, except that it takes from the journal the facts
/// of every cause up to `through`. What a cause cost is the difference between the replay through
/// that cause and the replay through the one before it.
class CounterfactualTrade {
 public:
  /// `unjournalled` sizes an entry of which the journal knows nothing.
  CounterfactualTrade(const Evidence& evidence, Cause through, const Entry& entry,
                      const BuyingPower& unjournalled);

  struct Conditions {
    AccountSettings account;     ///< The costs at which fills are made.
    AccountSettings for_levels;  ///< The costs by which stops and targets are set.
    Instrument instrument;
    double spread = 0;
    double rate = 1;
    // These two are for a perpetual.
    ContractCell contract;
    std::span<const MarginTier> tiers;
  };
  /// Makes the candle's fills. `previous` is the open of the candle before it.
  void trade(const Candle& candle, Millis previous, const Conditions& conditions);
  /// Takes in what the strategy decided at the candle's close.
  void revise(const Decision& decision, const Candle& candle, const Instrument& instrument);
  /// Says that the backtest's trade ended in a margin close-out, which one pair alone cannot show.
  void expect_closeout(const Trade& trade) { closeout_ = trade; }
  /// What only the backtest can tell of a cross margin on which other pairs draw too.
  struct SharedMargin {
    Trade backtests;                ///< Its trade for this signal, or an empty one.
    std::set<Millis> liquidations;  ///< The candles in which its account was liquidated.
  };
  void share_margin(SharedMargin shared) { shared_margin_ = std::move(shared); }
  Plan& plan() { return state_.plan; }
  void close_at(const Candle& candle);

  PositionState<double> held() const;
  bool is_over(Millis time) const;
  /// The trade, or nothing if it was never entered.
  std::optional<Trade> outcome() const;
  /// What the journal says of the fact `through`, if that was used.
  const std::string& remark() const { return remark_; }

 private:
  struct CandleFacts {
    const Candle& candle;
    const AccountSettings& account;
    const AccountSettings& for_levels;
    const Instrument& instrument;
    BidAsk quotes;
    FillRules rules;
    FillRules level_rules;
    std::vector<LiveFill> live;
    double rate;
    const ContractCell& contract;
    std::span<const MarginTier> tiers;
  };

  struct Steps;
  struct ContractAccount;
  using ContractStep = PriceRanges::Step;

  /// All that a candle changes, so that the candle can be undone and made again from the journal.
  struct State {
    RoundTrip trip;
    Plan plan;
    Entry entry;  ///< The latest entry placed, which may fill after the plan has dropped it.
    double quantity = 0;
    OrderId live_order = 0;
    bool is_copied = false;  ///< The entry's fills are copied from `live_order`.
    double scale = 1;        ///< The entry's quantity over that of `live_order`.
    Millis counted_signal = -1;
    bool has_entered = false;
    std::set<OrderRole> exits;  ///< The exits made in the latest candle.
    double kept = 0;            ///< The quantity that the last of them left open.
    Levels levels_met;
    MarginBasis basis;
    double backing = 0;  ///< On cross margin, the money behind the position before it opened.
    double quantity_after_open = 0;
    bool is_liquidated = false;  ///< The rules have liquidated it.
  };

  bool knows(Cause cause) const { return cause <= through_; }
  void remark_on(Cause cause, const std::string& text);

  void trade_by_evidence(const CandleFacts& now, Millis previous);
  void trade_as_journalled(const CandleFacts& now);
  void copy_late_fills(const CandleFacts& now);
  void place_entry(const CandleFacts& now);
  void fill_entry(const CandleFacts& now, const LimitFill& by_rule);
  void enter(const CandleFacts& now, double quantity, double price, const LiveFill* live);
  void leave_by_rule(const CandleFacts& now, const LevelExit& exit, double keep = 0);
  void leave(const CandleFacts& now, OrderRole role, double kept, double price,
             const LiveFill* live);

  void book_exit(const CandleFacts& now, OrderRole role, double kept, double price, double fee,
                 double rate);

  // These are for perpetuals, and are defined in counterfactual_contract.cpp.
  /// Sizes `state_.entry`, and notes its leverage there.
  double size_contract(const CandleFacts& now, const AccountSettings& account,
                       const Instrument& instrument, double price, const LiveEntry& live);
  /// `quantity` is what a limit entry has just added.
  void fund_addition(const CandleFacts& now, double quantity);
  void settle_contract(const CandleFacts& now, ContractStep step, bool may_liquidate);
  /// Gives `held` with the funding and the liquidation price that the daemon showed, where known.
  PositionState<double> as_shown(PositionState<double> held) const;
  std::optional<ContractStep> step_of_shared_liquidation(const CandleFacts& now,
                                                         Millis previous) const;
  bool was_stopped_in_backtest_too(const LiveEntry& live) const;
  void liquidate(const CandleFacts& now, const Liquidation& by_rule);

  double holding_cost(const CandleFacts& now, bool closes) const;

  bool is_disturbed(const CandleFacts& now, Millis previous, const State& start);
  bool has_closed_before_addition(const CandleFacts& now) const;
  static double leeway(const CandleFacts& now, double quantity);
  bool venue_decided(const CandleFacts& now, const std::set<OrderRole>& live_exits) const;
  bool is_own_level(const CandleFacts& now, OrderRole role, double price) const;

  const Evidence* evidence_;
  Cause through_;
  BuyingPower first_power_;
  State state_;
  Millis latest_candle_ = 0;
  /// The levels before the latest close, which the venue has until they are replaced.
  Levels earlier_levels_;
  std::string remark_;
  std::optional<Trade> closeout_;
  std::optional<SharedMargin> shared_margin_;
  /// The step of the latest candle at which the shared margin runs out, if it does.
  std::optional<ContractStep> shared_liquidation_;
};

}  // namespace lockstep
