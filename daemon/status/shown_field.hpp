#pragma once

#include <memory>
#include <string>

#include "base/json_fwd.hpp"
#include "base/names.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(FieldState, off, building, current, failed);

/// The standing field, as the status holds it.
struct ShownField {
  FieldState state = FieldState::building;
  std::string reason;                   ///< Why it is off, has failed, or is being built again.
  std::shared_ptr<const Json> figures;  ///< The latest, or null.

  /// The status's `field`, which has the same keys in every state.
  Json json() const;
};

}  // namespace lockstep
