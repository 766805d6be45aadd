#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "exchange/gateway/reconcile_schedule.hpp"
#include "exchange/venues/binance/usdm/payment_reader.hpp"
#include "exchange/venues/binance/usdm/trade_reader.hpp"

namespace lockstep::binance::usdm {

/// Reconciles with the account in rounds. Each reads the wallet, the positions and the open orders,
/// then the trades and the payments that explain them, and ends in an AccountSnapshot.
class AccountRounds {
 public:
  AccountRounds(AccountLink& link, StopKeeper& stops, Ledger& ledger, TradeReader& trades,
                PaymentReader& payments)
      : schedule(link.transport, link.account),
        link_(link),
        stops_(stops),
        ledger_(ledger),
        trades_(trades),
        payments_(payments) {}

  gateway::ReconcileSchedule schedule;

  /// Throws an InputError for an account in a mode that the daemon cannot trade in.
  void pump();
  void finish_if_explained(bool is_listening);
  /// Whether no round is under way, and one has found nothing unsettled.
  bool is_at_rest() const { return !round_ && has_settled_ && schedule.is_caught_up(); }
  std::string trouble() const;

 private:
  /// A request that is repeated until it has been answered.
  struct Reading {
    Request request;
    std::function<void(const std::string&)> take;
    bool is_optional = false;
    Retry retry;
    std::string failure;
  };

  struct Round {
    Millis started = 0;
    std::list<Reading> readings;    ///< Those that have not been answered.
    std::optional<Millis> read_at;  ///< When they all had been.
    AccountModes modes;
    AccountReport wallet;
    std::map<std::string, VenuePosition> positions;
    std::vector<OrderDetails> orders;
    std::vector<StopReport> stops;
  };

  void begin();
  void take_wallet(const std::string& body);
  void take_brackets(const std::string& body);
  void send(std::list<Reading>::iterator reading);
  void check_modes();
  void follow_up();
  bool is_left_over(int pair, const OrderDetails& order) const;
  std::vector<OrderReport> cancel_leftovers(std::set<int>& pairs);
  bool position_is_unsettled(int pair, bool is_quiet);
  void finish(bool is_listening);

  AccountLink& link_;
  StopKeeper& stops_;
  Ledger& ledger_;
  TradeReader& trades_;
  PaymentReader& payments_;

  std::optional<Round> round_;
  bool is_named_ = false;
  bool has_settled_ = false;
  std::string mode_trouble_;
  Millis brackets_due_ = 0;
  std::map<int, std::vector<MarginTier>> tiers_;
  /// What the wallet had in the last round beyond what this run had booked.
  std::optional<Decimal> unbooked_cash_;
  /// By pair: how far the venue's position was from the books', and since when.
  std::map<int, std::pair<Decimal, Millis>> differences_;
};

}  // namespace lockstep::binance::usdm
