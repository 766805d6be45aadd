#pragma once

#include <string_view>

namespace lockstep::test {

/// The first byte chooses a reader, the second its rules, and the rest is its input. Returns
/// whether that was accepted. Anything that it throws is a fault.
bool try_a_reader(std::string_view input);

}  // namespace lockstep::test
