#pragma once

#include <filesystem>

#include "backtest/compiler/image.hpp"

namespace lockstep {

/// Throws an InputError, with the command that rebuilds it, for a module of another version of
/// Lockstep or of another version of the source beside it.
void refuse_if_stale(const Stamp& stamp, const std::filesystem::path& module);

}  // namespace lockstep
