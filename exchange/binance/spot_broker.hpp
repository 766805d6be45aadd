#pragma once

#include <deque>
#include <string>
#include <vector>

#include "exchange/binance/order_tracker.hpp"
#include "exchange/binance/user_stream.hpp"

namespace lockstep::binance {

/// Real orders on Binance Spot. It does no I/O and reads no clock but through its wire.
class SpotBroker final : public Broker {
 public:
  /// The client ids of this daemon's orders, and of no others, start with `prefix`.
  SpotBroker(Wire& wire, const VenueConfig& venue, const AccountConfig& account, std::string prefix,
             Sink sink);
  SpotBroker(const SpotBroker&) = delete;
  SpotBroker& operator=(const SpotBroker&) = delete;
  ~SpotBroker() override = default;

  void place(const OrderTicket& order) override;
  void place_linked(const OrderTicket& stop, const OrderTicket& target) override;
  void cancel(const OrderTicket& order) override;
  void query(const OrderTicket& order) override;
  void observe(const Bar& /*bar*/) override {}
  void observe(const Quote& quote) override;
  void observe(const VenueRules& rules) override;

  /// Does what has come due. Call it several times a second.
  void step();

 private:
  struct Round {
    Millis started = 0;
    std::int64_t cause = 0;  ///< The value of causes_ when it started.
    AccountReport account;
  };

  Params stop_params(const OrderTicket& stop, bool in_list) const;
  void reconcile_now();
  void reconcile_soon();
  void start_round();
  void on_account(const Answer& answer);
  void on_open_orders(const Answer& answer);
  bool fails_round(const Answer& answer);
  void tell_of_contact();
  void deliver();

  Wire& wire_;
  AccountConfig account_;
  std::string prefix_;
  Sink sink_;
  std::vector<Listing> listings_;
  std::deque<BrokerEvent> events_;
  bool delivering_ = false;
  SignedRest rest_;
  OrderTracker tracker_;
  UserStream stream_;

  bool account_named_ = false;
  std::optional<Round> round_;
  Millis round_due_ = 0;
  Millis follow_up_;           ///< The wait for the next round that is brought forward.
  Millis troubled_at_ = 0;     ///< When an order or a cancellation was last refused.
  std::int64_t causes_ = 0;    ///< Counts the times that news may have been missed.
  std::int64_t covered_ = -1;  ///< The latest of those that a finished round came after.
  bool cut_off_ = false;
  std::string round_trouble_;
  std::optional<std::string> told_;  ///< The latest Contact.
};

}  // namespace lockstep::binance
