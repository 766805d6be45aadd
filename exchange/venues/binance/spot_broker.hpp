#pragma once

#include <string>

#include "exchange/core/live_broker.hpp"
#include "exchange/gateway/reconcile_schedule.hpp"
#include "exchange/venues/binance/history/order_history.hpp"
#include "exchange/venues/binance/user_stream.hpp"

namespace lockstep::binance {

/// Real orders on Binance Spot. It joins the gateway's parts to SpotProtocol, and reconciles with
/// the account in rounds.
class SpotBroker final : public LiveBroker {
 public:
  SpotBroker(BrokerTransport& transport, const VenueConfig& venue, const AccountConfig& account,
             const OrderMark& mark, Sink sink);

  void place(const OrderTicket& order) override;
  void place_linked(const OrderTicket& stop, const OrderTicket& target) override;
  void cancel(const OrderTicket& order) override;
  void resume(const RecoveryState& journalled) override;
  void query(const OrderTicket& order) override;
  void hurry(int pair) override { history_.hurry(pair); }
  using LiveBroker::observe;
  void observe(const VenueRules& rules) override;

  void step() override;

 private:
  struct Round {
    Millis started = 0;
    AccountReport account;
    bool awaits_history = false;
  };

  void start_round();
  void on_account(const gateway::Answer& answer);
  void read_fee_price();
  void read_open_orders();
  void on_open_orders(const gateway::Answer& answer);
  bool fails_round(const gateway::Answer& answer);
  void report_connection();
  void delivered(const BrokerEvent& event) override;

  BrokerTransport& transport_;
  Millis lag_;
  std::string quote_;

  SpotProtocol protocol_;
  gateway::RequestQueue requests_;
  gateway::OrderTracker tracker_;
  OrderHistory history_;
  UserStream stream_;
  gateway::ReconcileSchedule schedule_;

  bool account_named_ = false;
  bool awaits_fee_price_ = false;  ///< The history's fills need the first price of the fee coin.
  std::optional<Round> round_;
  bool cut_off_ = false;
  std::string round_trouble_;
  std::optional<std::string> reported_trouble_;  ///< The latest ConnectionStatus.
};

}  // namespace lockstep::binance
