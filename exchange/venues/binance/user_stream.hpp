#pragma once

#include <functional>
#include <string>

#include "exchange/gateway/request_queue.hpp"
#include "exchange/gateway/stream_session.hpp"
#include "exchange/venues/binance/spot_protocol.hpp"

namespace lockstep::binance {

/// Keeps a subscription to the account's events. The venue replays none that were missed.
class UserStream {
 public:
  struct Listener {
    std::function<void(const OrderReport&)> order;
    /// Called when the account may have changed unseen.
    std::function<void()> reconcile;
    std::function<void()> after_event;
  };

  UserStream(BrokerTransport& transport, gateway::RequestQueue& requests,
             const SpotProtocol& protocol, Listener listener);

  /// Connects when that is due.
  void pump();
  /// Gives this connection up for a new one.
  void replace(const std::string& cause, Millis wait_at_least = 0);

  std::optional<Millis> subscribed_since() const { return session_.up_since(); }
  bool is_subscribed() const { return session_.is_up(); }
  /// Why the latest connection ended.
  const std::string& trouble() const { return trouble_; }

 private:
  void subscribe();
  void receive(const std::string& text);
  void handle(const RequestAnswered& answer);

  BrokerTransport& transport_;
  gateway::RequestQueue& requests_;
  const SpotProtocol& protocol_;
  Listener listener_;
  gateway::StreamSession session_{transport_, 10 * millis_per_second};
  std::string trouble_;
};

}  // namespace lockstep::binance
