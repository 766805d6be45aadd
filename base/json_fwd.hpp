// Declares Json for headers that only name it, so that they need not include the whole library.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace lockstep {

/// Keeps keys in the order in which they were written, which is easier on people.
using Json = nlohmann::ordered_json;

}  // namespace lockstep
