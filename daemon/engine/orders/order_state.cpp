#include "daemon/engine/orders/order_state.hpp"

#include <array>

namespace lockstep {
namespace {

using S = OrderState;
using E = OrderEvent;

struct Transition {
  OrderState from;
  OrderEvent event;
  OrderState to;
};

/// Every event that is legal in each state. A fill may overtake its acknowledgement, and may come
/// before or after a cancel.
constexpr auto transitions = std::to_array<Transition>({
    {S::pending, E::placed, S::pending},
    {S::pending, E::accepted, S::open},
    {S::pending, E::partly_filled, S::partly_filled},
    {S::pending, E::filled, S::filled},
    {S::pending, E::cancelled, S::cancelled},
    {S::pending, E::rejected, S::rejected},
    {S::pending, E::contact_lost, S::unknown},

    {S::open, E::accepted, S::open},
    {S::open, E::partly_filled, S::partly_filled},
    {S::open, E::filled, S::filled},
    {S::open, E::cancel_sent, S::cancelling},
    {S::open, E::cancelled, S::cancelled},
    {S::open, E::contact_lost, S::unknown},

    {S::partly_filled, E::accepted, S::partly_filled},
    {S::partly_filled, E::partly_filled, S::partly_filled},
    {S::partly_filled, E::filled, S::filled},
    {S::partly_filled, E::cancel_sent, S::cancelling},
    {S::partly_filled, E::cancelled, S::cancelled},
    {S::partly_filled, E::contact_lost, S::unknown},

    {S::cancelling, E::accepted, S::cancelling},
    {S::cancelling, E::partly_filled, S::cancelling},
    {S::cancelling, E::filled, S::filled},
    {S::cancelling, E::cancelled, S::cancelled},
    {S::cancelling, E::contact_lost, S::unknown},
    {S::cancelling, E::cancel_refused, S::open},

    {S::unknown, E::accepted, S::open},
    {S::unknown, E::partly_filled, S::partly_filled},
    {S::unknown, E::filled, S::filled},
    {S::unknown, E::cancelled, S::cancelled},
    {S::unknown, E::rejected, S::rejected},
    {S::unknown, E::contact_lost, S::unknown},

    {S::filled, E::accepted, S::filled},

    {S::cancelled, E::accepted, S::cancelled},
    {S::cancelled, E::partly_filled, S::cancelled},
    {S::cancelled, E::filled, S::filled},
    {S::cancelled, E::cancelled, S::cancelled},

    {S::rejected, E::rejected, S::rejected},
});

}  // namespace

std::optional<OrderState> next_state(OrderState state, OrderEvent event) {
  for (const Transition& transition : transitions) {
    if (transition.from == state && transition.event == event) return transition.to;
  }
  return std::nullopt;
}

}  // namespace lockstep
