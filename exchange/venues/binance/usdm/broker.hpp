#pragma once

#include <functional>
#include <optional>
#include <string>

#include "exchange/core/live_broker.hpp"
#include "exchange/venues/binance/usdm/account_rounds.hpp"
#include "exchange/venues/binance/usdm/account_stream.hpp"
#include "exchange/venues/binance/usdm/entry_checks.hpp"

namespace lockstep::binance::usdm {

/// Real orders on Binance USD-M, in one-way mode. The gateway's tracker follows ordinary orders and
/// the StopKeeper conditional ones, while the Ledger books every fill from the account's trades.
class UsdmBroker final : public LiveBroker {
 public:
  UsdmBroker(BrokerTransport& transport, const VenueConfig& venue, const AccountConfig& account,
             const OrderMark& mark, Sink sink);

  void resume(const RecoveryState& journalled) override;
  void place(const OrderTicket& order) override;
  void place_linked(const OrderTicket& stop, const OrderTicket& target) override;
  void cancel(const OrderTicket& order) override;
  void retire(const OrderTicket& order) override;
  void query(const OrderTicket& order) override;
  void when_settled(const std::function<void()>& go_on) override;
  using LiveBroker::observe;
  void observe(const VenueRules& rules) override { requests_.set_limits(rules.limits); }

  void step() override;

 private:
  void delivered(const BrokerEvent& event) override;
  /// The part of a step that may also run inside one of the engine's requests.
  void advance();
  void take(const AccountFrame& frame);
  void note_gap();
  void read_where_entries_work();
  void pump_pairs();
  void report_connection();
  bool is_settled() const;

  AccountRequests protocol_;
  gateway::RequestQueue requests_;
  gateway::OrderTracker tracker_;
  AccountLink link_;
  StopKeeper stops_{link_};
  Ledger ledger_{link_, stops_};
  TradeReader trades_{link_, stops_, ledger_};
  PaymentReader payments_{link_, trades_};
  EntryChecks entries_{link_, stops_, ledger_, trades_};
  AccountRounds rounds_{link_, stops_, ledger_, trades_, payments_};
  AccountStream stream_;

  bool cut_off_ = false;
  std::optional<std::string> reported_trouble_;  ///< The latest ConnectionStatus.
  std::function<void()> go_on_;
};

}  // namespace lockstep::binance::usdm
