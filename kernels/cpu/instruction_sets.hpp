#pragma once

#include <cstddef>
#include <cstdint>

namespace lockstep {

/// The SIMD instruction sets, from the slowest to the fastest.
enum class Simd : std::uint8_t { portable, neon, avx2, avx512 };
inline constexpr std::size_t simd_count = 4;

}  // namespace lockstep
