// The states of an order, and the events that move it between them.
#pragma once

#include <optional>

#include "base/names.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(OrderState,
                    pending,  ///< Journalled and sent, with no answer yet.
                    open, partly_filled, cancelling,
                    unknown,  ///< Contact was lost. Only the broker's answer ends this.
                    filled, cancelled, rejected);

LOCKSTEP_NAMED_ENUM(OrderEvent, placed, accepted, partly_filled, filled, cancel_sent, cancelled,
                    rejected, contact_lost, cancel_refused);

/// Returns nothing for an event that cannot happen in that state.
std::optional<OrderState> next_state(OrderState state, OrderEvent event);

constexpr bool is_final(OrderState state) {
  return state == OrderState::filled || state == OrderState::cancelled ||
         state == OrderState::rejected;
}

/// Whether the order rests at the broker, with no request about it unanswered.
constexpr bool is_resting(OrderState state) {
  return state == OrderState::open || state == OrderState::partly_filled;
}

}  // namespace lockstep
