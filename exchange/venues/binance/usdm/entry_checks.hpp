#pragma once

#include <map>
#include <string>

#include "exchange/venues/binance/usdm/trade_reader.hpp"

namespace lockstep::binance::usdm {

/// Holds each entry back until the venue has shown the margin mode and the leverage that it was
/// sized for, and until no old stop is left that could close it. An addition waits for the pair's
/// trades instead, because the quote that it was sized at may have fired the stop.
class EntryChecks {
 public:
  EntryChecks(AccountLink& link, const StopKeeper& stops, Ledger& ledger, TradeReader& trades)
      : link_(link), stops_(stops), ledger_(ledger), trades_(trades) {}

  void place(const OrderTicket& entry);
  /// The venue is overloaded, so entries wait for a moment.
  void pause() { paused_until_ = link_.now() + millis_per_second; }
  void pump();
  bool is_idle() const { return waiting_.empty(); }

 private:
  struct Waiting {
    OrderTicket ticket;
    Millis deadline = 0;
    Retry check;
    std::string awaits;  ///< What has held it up, for people.
  };
  using Handler = void (EntryChecks::*)(Waiting&, const Answer&);

  /// Why the entry may not be sent at all, or nothing.
  std::string objection(const OrderTicket& entry) const;
  void call(Waiting& entry, Request request, Handler handler);
  void on_settings(Waiting& entry, const Answer& answer);
  void on_changed(Waiting& entry, const Answer& answer);
  void reject(const Waiting& entry, std::string reason,
              OrderRejected::Why why = OrderRejected::Why::refused);

  AccountLink& link_;
  const StopKeeper& stops_;
  Ledger& ledger_;
  TradeReader& trades_;
  std::map<OrderId, Waiting> waiting_;
  Millis paused_until_ = 0;
};

}  // namespace lockstep::binance::usdm
