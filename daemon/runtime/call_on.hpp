#pragma once

#include <exception>
#include <functional>
#include <string>
#include <variant>

#include "exchange/transport/async.hpp"

namespace lockstep {

using Reply = std::variant<std::string, std::exception_ptr>;

/// Has `executor`'s thread run `work`, and returns or throws its reply on this one. If that thread
/// does not get to it in a few seconds, it is never run, and a std::runtime_error says so.
std::string call_on(const Executor& executor, std::function<Reply()> work);

}  // namespace lockstep
