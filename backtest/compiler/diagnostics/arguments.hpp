// Checks that a strategy's constructor takes its arguments in the order of `params`.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// The constructor argument, or the member, that receives a parameter's value.
struct Receiver {
  std::string name;  ///< Empty for an unnamed argument.
  std::size_t line = 0;
  bool is_member = false;  ///< True for a struct with no constructor, whose members are filled.
};

/// The receivers of the strategy's `count` parameters, read from the debugging information of its
/// probe. The list is empty if the compiler kept no names. Throws if there is no such information.
std::vector<Receiver> receivers_in(std::string_view probe, std::size_t count);

struct Misplaced {
  std::size_t position;
  std::size_t named_param;
};

/// Finds the first name that belongs to a parameter at another position. Authors may name arguments
/// as they like, so it reports only what is beyond doubt.
std::optional<Misplaced> find_misplaced(const std::vector<std::string>& names,
                                        const std::vector<std::string>& params);

}  // namespace lockstep
