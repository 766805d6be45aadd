#pragma once

#include <memory>
#include <string>

#include "exchange/core/order.hpp"
#include "exchange/transport/async.hpp"
#include "exchange/venues/registry.hpp"

namespace lockstep {

/// The broker of the configured venue, at work on `executor`, which must stop before it is
/// destroyed.
std::shared_ptr<Broker> make_live_broker(const Executor& executor, const VenueConfig& venue,
                                         const AccountConfig& account, const OrderMark& mark,
                                         const Broker::Sink& sink);

}  // namespace lockstep
