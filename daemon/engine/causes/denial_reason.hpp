#pragma once

#include <string>

#include "daemon/engine/causes/cause.hpp"

namespace lockstep::engine {

/// Why an entry was skipped or withdrawn. The evaluation charges the missed trade to `cause`.
struct DenialReason {
  Cause cause;
  std::string text;  ///< Completes the sentence "the entry is skipped, because ...".
  bool is_alert = false;
};

}  // namespace lockstep::engine
