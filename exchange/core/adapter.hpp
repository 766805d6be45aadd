#pragma once

#include <memory>
#include <string_view>

#include "exchange/core/order.hpp"
#include "exchange/transport/message.hpp"
#include "exchange/venues/registry.hpp"

namespace lockstep {

class LiveBroker;
class BrokerTransport;

/// What a venue's folder gives to the list in venues/registry.cpp. See docs/development/venues.md.
struct Adapter {
  std::string_view name;
  void (*set_defaults)(VenueConfig& config);
  void (*use_host)(VenueConfig& config, std::string_view name);
  void (*check)(const VenueConfig& config);
  std::shared_ptr<Venue> (*make_venue)(const VenueConfig& config);
  std::shared_ptr<LiveBroker> (*make_broker)(BrokerTransport& transport, const VenueConfig& config,
                                             const AccountConfig& account, const OrderMark& mark,
                                             const Broker::Sink& sink);
  /// Checks the keys. It is null at a venue that has none.
  void (*check_account)(const AccountConfig& account) = nullptr;
  /// This is null at a venue without bulk files.
  std::shared_ptr<Archive> (*make_archive)(const VenueConfig& config) = nullptr;
  /// Tells a 429 that forbids only new orders, after which other requests go on. May be null.
  ReplyTest limits_only_orders = nullptr;
};

/// Throws an InputError for an unknown name.
const Adapter& adapter_named(std::string_view name);

}  // namespace lockstep
