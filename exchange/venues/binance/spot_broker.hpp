#pragma once

#include <string>
#include <vector>

#include "exchange/core/live_broker.hpp"
#include "exchange/venues/binance/order_history.hpp"
#include "exchange/venues/binance/user_stream.hpp"

namespace lockstep::binance {

/// Real orders on Binance Spot.
class SpotBroker final : public LiveBroker {
 public:
  SpotBroker(Wire& wire, const VenueConfig& venue, const AccountConfig& account,
             const OrderMark& mark, Sink sink);

  void place(const OrderTicket& order) override;
  void place_linked(const OrderTicket& stop, const OrderTicket& target) override;
  void cancel(const OrderTicket& order) override;
  void resume(const Resumption& journalled) override;
  void query(const OrderTicket& order) override;
  void hurry(int pair) override { history_.hurry(pair); }
  using LiveBroker::observe;
  void observe(const VenueRules& rules) override;

  void step() override;

 private:
  struct Round {
    Millis started = 0;
    std::int64_t cause = 0;  ///< The value of causes_ when it started.
    AccountReport account;
    bool awaits_history = false;
  };

  Params stop_params(const OrderTicket& stop, bool in_list) const;
  void reconcile_now();
  void reconcile_soon();
  void retry_exit_soon();
  void start_round();
  void on_account(const Answer& answer);
  void read_fee_price();
  void read_open_orders();
  void on_open_orders(const Answer& answer);
  bool fails_round(const Answer& answer);
  void tell_of_contact();
  void delivered(const BrokerEvent& event) override;

  Wire& wire_;
  AccountConfig account_;
  std::string quote_;
  std::vector<Listing> listings_;

  SignedRest rest_;
  OrderTracker tracker_;
  OrderHistory history_;
  UserStream stream_;

  bool account_named_ = false;
  bool awaits_fee_price_ = false;  ///< The first, which the fills of the history need.
  std::optional<Round> round_;
  Millis round_due_ = 0;
  Millis follow_up_;           ///< The wait for the next round that is brought forward.
  Millis troubled_at_ = 0;     ///< When an order or a cancellation was last refused.
  std::int64_t causes_ = 0;    ///< Counts the times that news may have been missed.
  std::int64_t covered_ = -1;  ///< The latest of those that a finished round came after.
  Millis exit_expired_at_ = 0;
  Millis exit_wait_ = 0;
  bool cut_off_ = false;
  std::string round_trouble_;
  std::optional<std::string> told_;  ///< The latest ConnectionStatus.
};

}  // namespace lockstep::binance
