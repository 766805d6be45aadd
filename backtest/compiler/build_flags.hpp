// How a user's strategy is compiled: the headers, the flags and the source unit of each variant.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/embedded.hpp"
#include "kernels/module.hpp"

namespace lockstep {

/// One build of a strategy's loop, such as the scalar or the AVX2 one. Each is linked into a
/// library of its own, which is opened only on a processor that can run it, so that no variant's
/// code can be used in place of another's.
struct Variant {
  std::string_view name;
  std::optional<Simd> simd;
  std::vector<std::string> flags;
  std::string unit;  ///< The source that follows the user's.
};

/// The CPU variants for this architecture. The scalar one is first.
std::span<const Variant> variants();
const Variant* variant_for(Simd simd);

/// The CUDA variant, which is device code and no library. It is left out of build_id(), so that a
/// build without CUDA loads the same modules.
Variant cuda_variant();
inline constexpr std::string_view user_kernels_name = "user";

/// The compiler flags that all CPU variants share.
std::vector<std::string> common_flags();

/// The headers of strategy/ and kernels/.
EmbeddedFiles library_headers();

/// A hash of the headers, the flags and the CPU variants. A module with another id is stale.
const std::string& build_id();

}  // namespace lockstep
