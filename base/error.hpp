#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/core.h>

namespace lockstep {

/// Wrong usage, configuration or input: exit status 2. The message says where, what, and the mend.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Runs `action`, and puts `place` in front of the message of any InputError that it throws.
template <class Action>
auto blaming(std::string_view place, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  }
}

}  // namespace lockstep
