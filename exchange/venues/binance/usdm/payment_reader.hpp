#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "exchange/venues/binance/usdm/trade_reader.hpp"

namespace lockstep::binance::usdm {

/// Books funding and the fees of liquidations from the account's income, each once by its id. The
/// stream's events bear no id, so they only prompt a reading.
class PaymentReader {
 public:
  PaymentReader(AccountLink& link, const TradeReader& trades) : link_(link), trades_(trades) {}

  void want() { ++wanted_; }
  /// A payment has been announced, which the list may not show at the first reading.
  void expect(Millis announced_at);
  void pump();
  /// What the income shows of a closed pair's trades that have not been booked.
  std::vector<IncomeRow> unbooked_trades(int pair);

  bool is_current() const { return done_ >= wanted_; }
  std::string trouble() const { return reading_.failures() < 3 ? "" : trouble_; }

 private:
  void read(Millis from, Millis latest_trade);
  void book(const std::vector<IncomeRow>& rows);
  void move_on(Millis latest);

  AccountLink& link_;
  const TradeReader& trades_;
  std::int64_t wanted_ = 0;
  std::int64_t done_ = 0;
  Retry reading_;
  std::string trouble_;
  std::optional<Millis> next_page_;
  std::optional<Millis> read_again_at_;
  Millis settlement_ = 0;  ///< The minute of the latest payment that was announced.
  int readings_ = 0;       ///< How many readings have begun since the first of that minute.
  Millis paused_until_ = 0;
  std::map<int, std::map<std::string, IncomeRow>> unbooked_trades_;  ///< By pair and id.
};

}  // namespace lockstep::binance::usdm
