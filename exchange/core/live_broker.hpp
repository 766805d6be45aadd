#pragma once

#include <deque>
#include <memory>
#include <string>

#include "exchange/core/broker_transport.hpp"
#include "exchange/core/order.hpp"
#include "exchange/venues/registry.hpp"

namespace lockstep {

/// The base of each venue's broker for real orders. It does all its I/O, and reads the time,
/// through a BrokerTransport.
class LiveBroker : public Broker {
 public:
  explicit LiveBroker(Sink sink) : sink_(std::move(sink)) {}
  LiveBroker(const LiveBroker&) = delete;
  LiveBroker& operator=(const LiveBroker&) = delete;
  ~LiveBroker() override = default;

  /// Does what has come due. Call it several times a second.
  virtual void step() = 0;

  void observe(const Bar& /*bar*/) override {}
  void observe(const Quote& quote) override;
  void observe(const VenueRules& /*rules*/) override {}

 protected:
  std::deque<BrokerEvent>& events() { return events_; }
  bool is_delivering() const { return delivering_; }
  /// Hands the queued events to the sink. Call it last in a step, because the sink calls back in.
  void deliver();
  /// Called after the sink has taken an event without throwing.
  virtual void delivered(const BrokerEvent& event) = 0;

 private:
  Sink sink_;
  std::deque<BrokerEvent> events_;
  bool delivering_ = false;
};

/// Serves as an Adapter's make_broker.
template <class Kind>
std::shared_ptr<LiveBroker> make_shared_broker(BrokerTransport& transport, const VenueConfig& venue,
                                               const AccountConfig& account, const OrderMark& mark,
                                               const Broker::Sink& sink) {
  return std::make_shared<Kind>(transport, venue, account, mark, sink);
}

}  // namespace lockstep
