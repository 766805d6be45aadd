#pragma once

#include <stdexcept>
#include <utility>

#include <fmt/core.h>

namespace lockstep {

/// A fault in the user's command, configuration or input, which gives exit status 2. The message
/// says where the fault is, what it is, and how to fix it.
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
