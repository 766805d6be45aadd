#pragma once

#include <filesystem>

#include "backtest/compiler/image.hpp"

namespace lockstep {

/// Refuses a module that was built by another version of Lockstep, or from another version of the
/// source beside it. The InputError gives the command that rebuilds it.
void refuse_if_stale(const Stamp& stamp, const std::filesystem::path& module);

}  // namespace lockstep
