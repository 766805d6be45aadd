#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "exchange/binance/protocol.hpp"
#include "exchange/binance/rate_limiter.hpp"
#include "exchange/binance/signer.hpp"
#include "exchange/transport/backoff.hpp"
#include "exchange/venues.hpp"
#include "exchange/wire.hpp"

namespace lockstep::binance {

struct Answer {
  enum class Kind : std::uint8_t {
    done,
    refused,
    unknown,  ///< It may have been carried out, or may yet be.
    lapsed,   ///< An entry that could not be delivered in time, and never will be.
  };

  Kind kind = Kind::done;
  std::string body;
  ErrorReply error;
  std::string cause;     ///< In words, unless it is done.
  Millis signed_at = 0;  ///< By the wire's clock.
};

using Params = std::vector<std::pair<std::string_view, std::string>>;

struct Call {
  std::string_view method;
  std::string_view path;  ///< After /api/v3/.
  Params params;
  Urgency urgency = Urgency::query;
  Cost cost;
  /// A BadPayload from it has it called again, with the outcome unknown.
  std::function<void(const Answer&)> answered;
  /// Orders that will follow it at once. It waits until the limits have room for them, and keeps
  /// that.
  std::int64_t orders_after = 0;
};

/// Signs calls by the venue's clock, and sends them by urgency within the rate limits. It repeats a
/// call only when the venue cannot have acted on it.
class SignedRest {
 public:
  /// `after_reply` runs when one has been dealt with.
  SignedRest(Wire& wire, const AccountConfig& account, std::function<void()> after_reply);

  void set_limits(const std::vector<RateLimit>& limits) { limiter_.set_limits(limits); }
  void call(Call call);
  /// Until this, only reads are sent.
  void allow_writes() { may_write_ = true; }
  /// Sends what may go now.
  void pump();

  /// Why calls are not getting through. Empty while they are.
  const std::string& trouble() const { return trouble_; }
  /// Nothing until the clock has been read.
  std::optional<Millis> venue_time() const;
  void doubt_clock() { offset_.reset(); }
  /// The parameters that prove who sends a request of the WebSocket API, as JSON.
  std::string stream_credentials(Millis timestamp) const;

 private:
  /// By urgency, and then by age.
  using Place = std::pair<Urgency, std::int64_t>;
  struct Waiting {
    Call call;
    Millis since;
    Millis signed_at = 0;
  };
  using Queue = std::map<Place, Waiting>;

  void drop_lapsed();
  void read_clock();
  void send(Queue::node_type node, Millis timestamp);
  void conclude(Queue::node_type node, const Wire::Outcome& outcome);
  /// True when the request cannot have been acted on, and is worth making again.
  bool note_setback(const Wire::Outcome& outcome);
  void back_off(std::string cause, Millis at_least = 0);

  Wire& wire_;
  AccountConfig account_;
  Signer signer_;
  std::function<void()> after_reply_;
  RateLimiter limiter_;
  Queue queue_;
  std::int64_t calls_ = 0;
  int under_way_ = 0;
  std::int64_t promised_orders_ = 0;
  bool may_write_ = false;
  Millis distrust_until_ = 0;
  std::optional<Millis> offset_;  ///< The venue's clock less the wire's.
  Millis clock_due_ = 0;
  bool reading_clock_ = false;
  Millis quiet_until_ = 0;
  Backoff backoff_{1};
  std::string trouble_;
};

}  // namespace lockstep::binance
