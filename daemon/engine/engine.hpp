#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "daemon/engine/instruction.hpp"
#include "daemon/engine/state.hpp"
#include "daemon/engine/strategies.hpp"
#include "daemon/epochs/settings.hpp"

namespace lockstep {

/// Who carries a position's stop out.
LOCKSTEP_NAMED_ENUM(Protection,
                    no_stop,    ///< The strategy has set none.
                    resting,    ///< The broker.
                    watched,    ///< The daemon, for as long as it runs and has quotes.
                    too_small,  ///< Nobody: the position is under the venue's minimum.
                    unknown,    ///< The broker has not yet said whether it has the stop.
                    bare        ///< Nobody: no stop rests, and the daemon cannot sell just now.
);

/// The trading logic: (state, event) → actions, with no I/O and no clock but the events' own.
///
/// The strategy's answer at each close becomes the pair's plan. After every event the pair's orders
/// are compared with that plan and moved one step toward it, so a restart in any state carries on.
class Engine {
 public:
  /// The mark's folder is filled in from the state.
  Engine(Settings settings, EngineState state, const RiskLimits& limits = {},
         Strategies::Make make_strategies = strategies_in_process, OrderMark mark = {});

  /// The first event: asks after each order that was working when the last run ended.
  Actions start(const VenueRules& rules);
  /// The order of the pairs, for entries that compete for cash and slots at live prices.
  void set_turns(std::vector<int> pairs) { turns_ = std::move(pairs); }
  /// What a unit of the pair's quote currency is worth in the account's, until the next close.
  void set_rate(int pair, double rate);
  /// No order at market is sent until the pair's next offer.
  void on_closed(int pair) { working_.at(pair).is_closed = true; }
  Actions on_bar(const Bar& bar);
  /// Throws std::logic_error for a report that cannot be true, and an InputError for another
  /// account.
  Actions on_broker(const BrokerEvent& event);
  Actions on_rules(const VenueRules& rules);
  /// Throws an InputError, with nothing changed, for one that cannot be carried out. The first of
  /// the records is a Notice that says what was done.
  Actions on_instruction(const Instruction& instruction);
  /// Goes on with the parameters and weights of `settings`.
  Actions take_over(const Settings& settings, const Takeover& takeover);
  /// They are applied from the next close or entry on.
  void set_limits(const RiskLimits& limits) { risk_.set_limits(limits); }
  /// While the journal is short of room, no entry is made.
  Actions on_journal_room(bool has_room);
  /// Times how long positions go without a stop. `now` is of any steady clock.
  Actions on_clock(Millis now);
  /// The daemon is about to stop, so it makes no more entries. Those that rest are cancelled,
  /// unless it `comes_back` at once.
  Actions drain(bool comes_back);
  /// What it would leave unsafe by stopping now, in words.
  std::vector<std::string> loose_ends() const;

  const Settings& settings() const { return settings_; }
  const OrderMark& mark() const { return mark_; }
  const EngineState& state() const { return state_; }
  /// Only while the strategy is sound.
  const Strategies& strategies() const { return *strategies_; }
  /// Empty once the strategy has failed. If that is found only now, `records` are told.
  std::vector<std::byte> save_strategies(std::vector<Record>& records);
  /// Why the strategy decides nothing until the next take_over(). Empty while it is sound.
  const std::string& strategy_fault() const { return strategy_fault_; }

  /// Why no pair may enter just now. Empty when they may.
  std::vector<std::string> entry_blocks() const;
  /// What an operator should look into.
  std::vector<std::string> alerts() const;
  /// The alerts that mean money is at risk just now. They fail the health check.
  std::vector<std::string> faults() const;
  /// Why the account is out of reach. Empty when it is not.
  std::string trouble() const { return is_trouble_excused_ ? "" : trouble_; }
  Protection protection(int pair) const;
  /// How many have been without a stop at the venue for more than a moment.
  int unprotected_positions() const;
  bool has_unknown_orders() const;
  /// The venue has told what happened while the daemon was away.
  bool is_caught_up() const;

 private:
  static constexpr const char* short_of_room = "the journal's disk is full";

  /// A level that the daemon watches itself. Another try takes the stop away for a moment, so each
  /// waits for twice as many statements as the last.
  struct RefusedLevel {
    double level = 0;
    int times = 0;
    std::int64_t statements_left = 0;

    void note(double refused, int most_doublings = 20) {
      times = std::exchange(level, refused) == refused ? std::min(times + 1, most_doublings) : 0;
      statements_left = std::int64_t{1} << times;
    }
    bool bars(double wanted) const { return statements_left > 0 && wanted == level; }
  };

  /// What has gone wrong with a position's orders. Each refusal holds until the next close or
  /// statement, so that nothing is tried in a loop.
  struct RetryState {
    bool stop_refused = false;
    bool exit_refused = false;
    bool cancel_refused = false;
    int unasked_ends = 0;  ///< Of stops and targets, with no fill in between.
    std::string reason;
    RefusedLevel stop;
    RefusedLevel target;
    /// The price has passed this level with no order to act on it, so the position leaves at
    /// market.
    std::optional<OrderRole> passed;

    bool any_refusal() const { return stop_refused || exit_refused || cancel_refused; }
  };

  /// The history could not be read at the start, so the coins beside the stop may have been sold.
  struct Unread {
    std::set<OrderId> orders;  ///< The entry and the exit whose fills change how many those are.
    Decimal uncovered;         ///< Those that are not yet in doubt.
    Decimal doubted;           ///< The part of the doubted coins that has no other cause.
  };

  struct Working {
    std::array<Order*, enum_names<OrderRole>.size()> by_role{};
    Listing listing;
    Levels sent;  ///< Those of the latest stop and target that were placed.
    /// The latest stop that the venue took for the position. It stands in for one that it refuses.
    double accepted_stop = 0;
    Unmet unmet;  ///< At the latest close.
    std::optional<Millis> unprotected_since;
    bool is_unprotected = false;  ///< For longer than an order takes.
    bool awaits_history = false;
    Unread unread;
    /// What was held at the closes that are still to be decided, where that has been adopted.
    PositionHistory adopted;
    RetryState setbacks;
    Decimal lacking;  ///< What the venue's balance lacks of the position.
    double bid = 0;   ///< The latest price that a long could be sold at.
    double ask = 0;
    double rate = 1;
    bool is_closed = false;  ///< Or, where markets close, not yet known to be open.
    double spread = undefined;
    std::optional<PositionState<double>> shown;  ///< To the strategy, as last journalled.
    /// The pair's latest news is old, so its stop and target stay put, as they did at the venue.
    bool catching_up = false;
    std::deque<OrderRole> to_adopt;  ///< The orders in the venue's log that are yet to be booked.
    bool in_hole = false;
    std::optional<ExecutableQuote> held_back;  ///< Its latest, while its entry waits for its turn.

    Order*& operator[](OrderRole role) { return by_role.at(static_cast<std::size_t>(role)); }
    const Order* operator[](OrderRole role) const {
      return by_role.at(static_cast<std::size_t>(role));
    }
    bool is_idle() const { return by_role == decltype(by_role){}; }
    /// The most that its working orders may still close.
    Decimal committed() const;
    /// What is too little to sell at one price may have been sold at a higher one.
    bool is_sold_later() const { return !to_adopt.empty() && to_adopt.front() != OrderRole::entry; }
  };

  bool is_live() const { return settings_.mode == Mode::live; }
  int pair_count() const { return static_cast<int>(working_.size()); }
  /// For sizes and levels. Prices are the broker's.
  FillRules rules(int pair) const { return {settings_.terms, settings_.instruments[pair]}; }
  /// Of the position, and 1 without one.
  double side_of(int pair) const;
  /// The latest at which the position could be left.
  double exit_price(int pair) const {
    return side_of(pair) > 0 ? working_[pair].bid : working_[pair].ask;
  }
  void note(std::string kind, std::string text, bool is_alert = false);

  // engine.cpp: closes, and the life of an order
  void decide(int pair, BarDecided& record, bool late);
  /// Whether a position on that side has been closed in a later candle.
  bool has_left_since(int pair, Millis candle, double side) const;
  /// Of a delay just now.
  Cause cause_of_delay() const;
  void set_plan(int pair, const Plan& plan);
  void revise(int pair, Plan& plan, const Decision& asked, const PositionState<double>& held,
              const Bar& bar);
  void handle(const OrderAccepted& event);
  void handle(const OrderCancelled& event);
  void handle(const OrderRejected& event);
  void handle(const OrderUnknown& event);
  void handle(const CancelRefused& event);
  void end_entry(int pair, bool may_try_again);
  std::string exit_tag(int pair) const;
  Order& create(int pair, OrderRole role, const Decimal& quantity, const Decimal& price);
  void place(int pair, OrderRole role, const Decimal& quantity, const Decimal& price);
  void cancel(Order& order, Request::Kind kind = Request::Kind::cancel);
  void apply(Order& order, OrderEvent event, const std::string& note = {});
  Order& order_with(OrderId id);
  void forget_old_orders();

  // strategy_faults.cpp
  void restore_strategies(std::span<const std::byte> saved);
  std::optional<Decision> ask_strategy(int pair, const Context& candle,
                                       const PositionState<double>& held);
  Notice give_up_strategy(std::string fault);
  void withdraw_entries_without_strategy();
  void keep_plan(int pair, Plan plan, BarDecided& record, bool late);

  // entries.cpp
  void handle(const ExecutableQuote& offer);
  void enter(const ExecutableQuote& offer);
  struct DenialReason {
    Cause cause;
    std::string why;
    bool is_alert = false;
  };
  void skip_entry(int pair, Plan& plan, const DenialReason& objection);
  void note_stopped_entry(int pair, const DenialReason& objection);
  std::optional<DenialReason> objection(const ExecutableQuote& offer, double price) const;
  DenialReason objection_of_blocks(std::string otherwise) const;
  bool must_wait(int pair) const;
  void release_entries();
  struct Sized {
    Decimal quantity;
    std::string_view why_none;
    double unlimited = 0;
    Cause cause = Cause::size_and_rounding;
  };
  Decimal free_cash() const;
  BuyingPower means_for(int pair) const;
  Sized size_entry(int pair, double price, const BuyingPower& means) const;
  double within_limits(int pair, double quantity, double price) const;
  bool lacks_stop(int pair, double price) const;
  std::string_view objection_to_stop(int pair, double quantity, double price) const;

  // converge.cpp
  void converge(int pair);
  void converge_entry(int pair);
  void converge_exits(int pair);
  void put_exit_first(int pair);
  void handle(const StopNotFound& event);
  bool exits_must_wait(int pair) const;
  Levels levels_to_rest(int pair, const Decimal& quantity) const;
  void withdraw_levels(int pair, const Levels& wanted, const Decimal& quantity);
  bool keep_levels(int pair, const Decimal& quantity);
  Levels levels_on_tick(int pair) const;
  Decimal sellable(int pair, const Decimal& quantity, bool rests = false) const;
  Decimal coverable(int pair, const Decimal& quantity) const;
  void withdraw_entry(int pair);
  bool forgive(int pair);

  // stops.cpp
  bool can_replace_stop(int pair, double stop, const Decimal& quantity) const;
  bool would_strand_rest(int pair) const;
  double stop_to_rest(int pair, const Decimal& quantity) const;
  void watch_levels(int pair);
  void pass_level(int pair, OrderRole level);
  void handle_passed_level(const OrderTicket& refused);
  void note_unmet(int pair, const Plan& plan, const Unmet& unmet);
  std::string why_unprotected(int pair) const;

  // adoption.cpp
  struct Adoption;
  void handle(const ExecutionBatch& postings);
  void post(Posting posting, Adoption& adoption);
  void adopt(const OrderFound& found, Adoption& adoption);
  void close_as_dust(int pair);
  bool fits(const OrderTicket& found, bool opens) const;
  void adopt(const Fill& fill, Adoption& adoption);
  void adopt(const LevelsFound& found, Adoption& adoption);
  void adopt(const UnmarkedSale& sale, Adoption& adoption);
  void finish(Adoption& adoption);
  void doubt_coins(int pair, const Decimal& quantity);
  void go_on_unread(int pair);
  void doubt_uncovered_coins(int pair);
  Decimal doubted_coins(int pair) const;
  void handle(const NothingSold& event);
  void handle(const OtherDaemon& event);

  // fills.cpp
  void handle(const Fill& reported);
  Fill valued(Fill fill, const Order& order) const;
  Plan after_entry(const Order& order, bool opened) const;
  Plan after_exit(const Order& order) const;
  void close_if_done(int pair);
  void close(int pair);
  void set_dust(int pair, const Decimal& dust);

  // margin.cpp
  void handle(const VenueExit& exit);
  void handle(const Financing& financing);
  void handle(const PriceRanges& ranges);
  double exit_quote_along(int pair, const PriceRanges& ranges, double along) const;
  double margin_surplus(const std::function<double(int pair)>& price_of) const;
  void check_paper_margin();

  // reconcile.cpp
  bool set_listing(int pair, Listing listing);
  void handle(const AccountNamed& event);
  void handle(const ConnectionStatus& event);
  void handle(const AccountSnapshot& statement);
  void compare_coins(int pair, const AccountSnapshot& statement);
  void update_differences();
  std::string describe_closed(int pair) const;
  std::set<std::string> busy_pairs() const;

  // hand_sales.cpp
  std::string accept_sale(int pair, const Instruction& instruction);
  void check_sale(int pair, const Decimal& quantity, const Instruction& instruction) const;
  Decimal sold_by_hand(int pair) const;
  /// Of the position: what the venue lacks, or may have been sold by hand.
  Decimal missing(int pair) const { return std::max(working_[pair].lacking, doubted_coins(pair)); }
  void book_hand_sale(int pair);
  void book_sale(int pair, const Decimal& quantity, const Decimal& proceeds, Millis time,
                 const char* note);

  // alerts.cpp
  std::string describe_other_daemon() const;
  std::vector<std::string> lasting_blocks() const;
  std::vector<std::string> alerts_of_position(int pair) const;

  // control.cpp
  std::string carry_out(const Instruction& instruction);
  std::string resume();
  std::string pause(const Instruction& instruction);
  std::string set_blocked(const std::string& pair, bool blocked);
  bool close_position(int pair);
  std::string exit_caveat() const;
  void review_risk(Millis now);
  void set_controls(const Controls& controls);

  Settings settings_;
  EngineState state_;
  OrderMark mark_;
  Strategies::Make make_strategies_;
  std::unique_ptr<Strategies> strategies_;  ///< Null once it has failed.
  std::string strategy_fault_;
  Risk risk_;
  std::vector<Working> working_;  ///< [pair], pointing into state_.orders
  double cash_;    ///< state_.cash, converted once for each fill and not for each bar.
  Millis candle_;  ///< The open of the candle that the latest event belongs to.
  std::vector<int> turns_;
  Millis delay_ = 0;  ///< Of the latest offer.
  bool any_held_back_ = false;
  bool is_posting_ = false;  ///< No order is placed until all of a stretch of the log is in.
  bool journal_has_room_ = true;
  enum class Draining : std::uint8_t { no, to_come_back, for_good };
  Draining draining_ = Draining::no;
  bool was_away_ = true;  ///< Since the open of the latest bar.

  std::string trouble_;              ///< With the broker.
  bool is_trouble_excused_ = false;  ///< A venue may be down until one of its markets opens.
  bool reconciled_;                  ///< A statement of this run has covered every pair.
  Decimal missing_cash_;
  std::vector<std::string> mismatched_orders_;
  std::vector<std::string> differences_;  ///< Between the venue and the books, in words.
  Actions actions_;
};

}  // namespace lockstep
