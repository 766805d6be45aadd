// Whether a strategy's constructor names its arguments in the order of `params`.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// What receives a parameter's value.
struct Receiver {
  std::string name;  ///< Empty for an argument without one.
  std::size_t line = 0;
  bool is_member = false;  ///< Of an aggregate, which has no constructor.
};

/// The receivers of the strategy's `count` parameters, from the debugging information of its probe.
/// There are none when the compiler has kept no names. Throws when it has kept no information.
std::vector<Receiver> receivers_in(std::string_view probe, std::size_t count);

struct Misplaced {
  std::size_t position;
  std::size_t named_param;
};

/// The first name that belongs to a parameter at another position. Names are free, so there is none
/// unless that is beyond doubt.
std::optional<Misplaced> find_misplaced(const std::vector<std::string>& names,
                                        const std::vector<std::string>& params);

}  // namespace lockstep
