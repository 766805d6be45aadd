#pragma once

#include <array>

#include "base/names.hpp"
#include "kernels/backend.hpp"
#include "kernels/trade.hpp"

namespace lockstep {

template <>
inline constexpr std::array enum_names<ExitReason>{"signal", "stop", "target", "end_of_data"};

template <>
inline constexpr std::array enum_names<BackendRequest>{"auto", "scalar", "simd", "cuda"};

}  // namespace lockstep
