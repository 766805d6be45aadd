// What Lockstep puts into a user's module: its headers, the flags, and one unit for each variant.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/embedded.hpp"
#include "kernels/module.hpp"

namespace lockstep {

/// One build of a strategy's loop. Each is linked into a library of its own, which is opened only
/// where it can run. So no function or initialiser of one can ever stand in for another's.
struct Variant {
  std::string_view name;
  std::optional<Simd> simd;
  std::vector<std::string> flags;
  std::string unit;  ///< The source that follows the user's.
};

/// Those of this architecture. The scalar one is first.
std::span<const Variant> variants();
const Variant* variant_for(Simd simd);

/// Device code alone, and no library. It has no part in the identity, so that a build without CUDA
/// loads the same modules.
Variant cuda_variant();
inline constexpr std::string_view user_kernels_name = "user";

/// For every variant but that.
std::vector<std::string> common_flags();

/// The headers of strategy/ and kernels/.
EmbeddedFiles library_headers();

/// A hash of all of the above.
const std::string& build_id();

}  // namespace lockstep
