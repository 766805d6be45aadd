#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "exchange/feed/funding_watch.hpp"
#include "exchange/feed/mark_candles.hpp"

namespace lockstep {

/// Keeps the bars of perpetuals until their marks and funding are known, and says what must be
/// fetched for that. No I/O.
class ContractBars {
 public:
  enum class For : std::uint8_t { marks, funding };

  struct Request {
    For what = For::marks;
    int pair = 0;
    Millis from = 0;
    Millis to = 0;
    Millis at = 0;  ///< The venue's time at which to send it.
    bool holds_up_bar = true;
  };

  /// `first` is the open of the first bar, and `funding_from` has for each pair the time from which
  /// its settlements are wanted. `rest_lag` is how long after its close REST has a candle.
  ContractBars(std::span<const Millis> funding_from, Millis timeframe, Millis first,
               Millis rest_lag);

  /// Call this for each new connection. A replay's marks and funding are always fetched, since only
  /// REST gives them exactly, and are never waited for, since its time may stand still.
  void connect(bool is_replay);
  /// Returns whether next_request() may have changed.
  bool hear(const MarkPrice& mark);

  /// `dormant` tells the pairs that do not trade, for which a bar without their candle does not
  /// wait.
  void push(Bar bar, const std::vector<bool>& dormant);
  /// Whether the oldest bar still needs this of some pair. A bar must be waiting.
  bool lacks(For what) const;
  /// The oldest bar, with as much of its `contracts` as is known. A bar must be waiting.
  Bar pop();
  std::size_t waiting() const { return bars_.size(); }

  /// The most urgent request of that kind, which may be for later than `now`.
  std::optional<Request> next_request(For what, Millis now) const;
  /// The pair is asked for again until it is answered, but after the other pairs.
  void fail(const Request& request);
  bool has_failed(For what) const;
  void answer(const Request& request, std::span<const Candle> marks);
  void answer(const Request& request, std::span<const FundingRate> settlements);

  /// The pair's new settlements before `close`. Its bars will list them again.
  std::vector<FundingRate> announce(int pair, Millis close) {
    return contracts_[pair].funding.announce(close);
  }

 private:
  struct Failure {
    Request request;
    std::uint64_t number = 0;  ///< A later failure has a higher one.
  };
  struct Contract {
    MarkCandles marks;
    FundingWatch funding;
    Millis last_heard = 0;  ///< On this connection.
    std::array<std::optional<Failure>, 2> failures;

    auto& failure(For what) { return failures.at(static_cast<std::size_t>(what)); }
    const auto& failure(For what) const { return failures.at(static_cast<std::size_t>(what)); }
  };
  struct Waiting {
    Bar bar;
    std::vector<bool> needs;  ///< [pair]
  };

  bool lacks(For what, int pair) const;
  /// These two give the time from which a request is due, which may be before `now`.
  std::optional<Request> marks_request(int pair, Millis now) const;
  std::optional<Request> funding_request(int pair, Millis now) const;

  Millis timeframe_;
  Millis first_;
  Millis next_open_ = first_;  ///< The next bar opens later than this if no pair had a candle.
  Millis rest_lag_;
  bool is_replay_ = false;
  std::uint64_t failures_ = 0;
  std::vector<Contract> contracts_;  ///< [pair]
  std::deque<Waiting> bars_;
};

}  // namespace lockstep
