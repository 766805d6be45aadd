#pragma once

#include <string>

#include "backtest/compiler/source.hpp"

namespace lockstep {

/// Looks for mistakes that compile and give wrong results: a chain of comparisons, constructor
/// arguments out of order, and an indicator that is fed twice. For that it builds and runs the
/// probe of kernels/user/probe/, which shares no code with the module.
///
/// Throws an InputError at the line of the first. Returns why the search is incomplete, or nothing.
std::string check_for_mistakes(const Source& source);

}  // namespace lockstep
