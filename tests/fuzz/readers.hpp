#pragma once

#include <string_view>

namespace lockstep::test {

/// Feeds fuzzed input to a reader. The first byte chooses the reader, the second its rules, and the
/// rest is the file. Returns whether the reader accepted it. Any exception is a bug.
bool try_a_reader(std::string_view input);

}  // namespace lockstep::test
