// For headers that only name Json, which spares their users the library's 25,000 lines.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace lockstep {

/// Keeps keys in the order in which they were written, which is easier on people.
using Json = nlohmann::ordered_json;

}  // namespace lockstep
