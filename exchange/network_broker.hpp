#pragma once

#include <memory>
#include <string>

#include "exchange/core/order.hpp"
#include "exchange/transport/async.hpp"
#include "exchange/venues/registry.hpp"

namespace lockstep {

/// Starts the configured venue's broker on the real network. `executor` must stop before the broker
/// is destroyed.
std::shared_ptr<Broker> make_live_broker(const Executor& executor, const VenueConfig& venue,
                                         const AccountConfig& account, const OrderMark& mark,
                                         const Broker::Sink& sink);

}  // namespace lockstep
