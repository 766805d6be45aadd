#pragma once

#include <string>

#include "backtest/compiler/source.hpp"

namespace lockstep {

/// Looks for mistakes that compile but give wrong results: a chain of comparisons, constructor
/// arguments out of order, and an indicator that is fed twice on one candle. To do so it builds and
/// runs the probe of kernels/user/probe/, a program apart from the module.
///
/// Throws an InputError that shows the line of the first mistake. Returns why the search was
/// incomplete, or an empty string if it was complete.
std::string check_for_mistakes(const Source& source);

}  // namespace lockstep
