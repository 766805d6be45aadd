#include "backtest/compiler/build_flags.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "backtest/names.hpp"
#include "base/digest.hpp"
#include "kernels/cuda/gpus.hpp"
#include "kernels/user/entry.hpp"

namespace lockstep {
namespace {

std::string entry_point(std::string_view arguments) {
  return fmt::format(
      "const ::lockstep::ModuleEntry* {}() {{\n"
      "  return ::lockstep_unit::entry<::lockstep_unit::OwnLevel{}>();\n"
      "}}\n",
      module_entry_name, arguments);
}

Variant scalar_variant() {
  return {.name = "scalar", .unit = "#include <kernels/user/scalar_unit.hpp>\n" + entry_point("")};
}

Variant simd_variant(Simd simd, std::string_view pack, std::vector<std::string> flags = {}) {
  return {name_of(simd), simd, std::move(flags),
          fmt::format("#include <kernels/cpu/{}.hpp>\n#include <kernels/user/simd_unit.hpp>\n{}",
                      name_of(simd), entry_point(fmt::format(", ::lockstep::{}", pack)))};
}

}  // namespace

std::span<const Variant> variants() {
  static const std::vector<Variant> all{
      scalar_variant(),
      simd_variant(Simd::portable, "PortablePack"),
#if defined(__x86_64__)
      simd_variant(Simd::avx2, "Avx2Pack", {"-mavx2"}),
      simd_variant(Simd::avx512, "Avx512Pack", {"-mavx512f", "-mavx512dq"}),
#elif defined(__aarch64__)
      simd_variant(Simd::neon, "NeonPack"),
#endif
  };
  return all;
}

const Variant* variant_for(Simd simd) {
  const auto found = std::ranges::find(variants(), std::optional(simd), &Variant::simd);
  return found == variants().end() ? nullptr : &*found;
}

std::vector<std::string> common_flags() {
  return {
      "-std=c++20",
      "-O3",
      "-ffp-contract=off",
      "-fno-math-errno",
      "-fPIC",
      "-fvisibility=hidden",
      "-Werror=return-type",
      "-fno-trapping-math",
// Some distributions' compilers assume a newer processor unless they are told.
#if defined(__x86_64__)
      "-march=x86-64",
#elif defined(__aarch64__)
      "-march=armv8-a",
#endif
  };
}

Variant cuda_variant() {
  return {.name = "cuda", .flags = nvcc_flags(), .unit = "#include <kernels/user/cuda_unit.hpp>\n"};
}

const std::string& build_id() {
  static const std::string id = [] {
    Digest digest;
    for (const EmbeddedFile& header : library_headers()) {
      digest.add_text(header.name);
      digest.add_text(header.bytes);
    }
    for (const std::string& flag : common_flags()) digest.add_text(flag);
    for (const Variant& variant : variants()) {
      for (const std::string& flag : variant.flags) digest.add_text(flag);
      digest.add_text(variant.unit);
    }
    return digest.finish();
  }();
  return id;
}

}  // namespace lockstep
