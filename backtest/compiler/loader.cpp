#include "backtest/compiler/loader.hpp"

#include <algorithm>
#include <list>
#include <mutex>

#include "backtest/compiler/builder.hpp"
#include "backtest/compiler/diagnostics/declarations.hpp"
#include "backtest/compiler/elf.hpp"
#include "backtest/compiler/staleness.hpp"
#include "base/error.hpp"
#include "base/system/files.hpp"
#include "kernels/run.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

struct Loaded {
  fs::path given;
  Image image;
  std::optional<Builder> builder;  ///< Set if it was loaded from source.
  fs::path file;
  StrategyModule strategy;
  std::array<const Kernel*, simd_count> opened{};
  std::string device_code;
  std::vector<std::string> libraries = std::vector<std::string>(simd_count);  ///< [Simd]
};

struct Registry {
  std::mutex mutex;
  std::list<Loaded> all;

  template <class Test>
  Loaded* find(const Test& test) {
    const std::scoped_lock lock(mutex);
    const auto found = std::ranges::find_if(all, test);
    return found == all.end() ? nullptr : &*found;
  }
  /// Finds the entry for a strategy. A copy of the StrategyModule works too, since its code_id
  /// still points into the entry's stamp.
  Loaded* holder_of(const StrategyModule& strategy) {
    return find([&](const Loaded& loaded) {
      return loaded.strategy.code_id.data() == strategy.code_id.data();
    });
  }
};

Registry& registry() {
  static Registry one;
  return one;
}

/// Guards the opening of variants. It is not the registry's mutex, so that looking a strategy up
/// never waits for a compiler.
std::mutex& opening() {
  static std::mutex one;
  return one;
}

const Kernel* open_simd(const StrategyModule& strategy, Simd simd) {
  const std::scoped_lock lock(opening());
  Loaded& loaded = *registry().holder_of(strategy);
  const Kernel*& kernel = loaded.opened.at(static_cast<std::size_t>(simd));
  const Variant* variant = variant_for(simd);
  if (kernel != nullptr || variant == nullptr) return kernel;

  std::string& bytes = loaded.libraries.at(static_cast<std::size_t>(simd));
  if (bytes.empty())
    bytes = loaded.builder ? loaded.builder->library(*variant) : loaded.image.carried(*variant);
  if (bytes.empty()) return nullptr;
  blaming(loaded.given.string(), [&] { kernel = Image(bytes).open().entry->kernel; });
  return kernel;
}

CudaCode open_cuda(const StrategyModule& strategy, const Supervision& supervision) {
  std::unique_lock lock(opening());
  Loaded& loaded = *registry().holder_of(strategy);
  std::string& code = loaded.device_code;
  if (code.empty()) {
    // The CPU works on while nvcc runs, and must be able to open its own variant.
    lock.unlock();
    std::string made = loaded.builder ? loaded.builder->device_code(supervision.stop)
                                      : loaded.image.carried(cuda_variant());
    lock.lock();
    if (code.empty()) code = std::move(made);
  }
  if (!is_whole_fatbin(code)) {
    throw std::runtime_error(
        fmt::format("{} has no CUDA variant; run lockstep strategy build where nvcc is installed",
                    loaded.given.string()));
  }
  return {code, user_kernels_name};
}

Loaded& enrol(const fs::path& given, Image image, std::optional<Builder> builder,
              const Image::Opened& opened) {
  const std::scoped_lock lock(registry().mutex);
  Loaded& loaded = registry().all.emplace_back(
      Loaded{given, std::move(image), std::move(builder), opened.file, *opened.entry->strategy});
  loaded.strategy.code_id = loaded.image.stamp().code_id;
  loaded.strategy.open_simd = open_simd;
  loaded.strategy.open_cuda = open_cuda;
  return loaded;
}

const Loaded& adopt(const fs::path& given, Image image, std::optional<Builder> builder) {
  const Loaded* known = registry().find([&](const Loaded& loaded) {
    return loaded.given == given && loaded.strategy.code_id == image.stamp().code_id;
  });
  if (known != nullptr) return *known;

  const Image::Opened opened = blaming(given.string(), [&] { return image.open(); });
  if (builder && !is_python(given))
    check_declarations(*opened.entry->strategy, builder->source().main);
  return enrol(given, std::move(image), std::move(builder), opened);
}

const Loaded& load(const fs::path& text) {
  const StrategyPath path = StrategyPath::of(text);
  const fs::path& file = path.file;
  std::string bytes = read_bytes(file);
  if (file.extension() == ".so" || is_elf(bytes)) {
    Image image = blaming(file.string(), [&] { return Image(std::move(bytes)); });
    refuse_if_stale(image.stamp(), file);
    return adopt(file, std::move(image), std::nullopt);
  }
  if (bytes.find('\0') != std::string::npos) {
    throw InputError("{}: is neither C++ or Python in UTF-8 nor a strategy module", file.string());
  }
  Builder builder(path);
  Image image(builder.library(variants().front()));
  return adopt(file, std::move(image), std::move(builder));
}

}  // namespace

bool is_strategy_path(std::string_view name) {
  return name.find_first_of("./") != std::string_view::npos;
}

const StrategyModule& load_strategy(const fs::path& file) { return load(file).strategy; }

const StrategyModule* loaded_strategy(std::string_view code_id) {
  const Loaded* found =
      registry().find([&](const Loaded& loaded) { return loaded.strategy.code_id == code_id; });
  return found == nullptr ? nullptr : &found->strategy;
}

fs::path module_file(const StrategyModule& strategy) {
  const Loaded* loaded = registry().holder_of(strategy);
  return loaded == nullptr ? fs::path() : loaded->file;
}

std::vector<fs::path> files_of(const StrategyModule& strategy) {
  const Loaded* loaded = registry().holder_of(strategy);
  if (loaded == nullptr) return {};
  if (!loaded->builder) return {loaded->given};
  const Source& read = loaded->builder->source();
  std::vector<fs::path> files;
  files.reserve(read.files.size());
  for (const Source::File& file : read.files) {
    if (!file.hash.empty()) files.push_back(read.main.parent_path() / file.name);
  }
  return files;
}

ModuleCopy copy_of(const StrategyModule& strategy, bool with_variants) {
  const Loaded* loaded = registry().holder_of(strategy);
  if (loaded == nullptr) return {};
  ModuleCopy copy{loaded->given.string(), loaded->builder.has_value(), read_bytes(loaded->file),
                  std::vector<std::string>(simd_count)};
  if (!with_variants) return copy;
  const std::scoped_lock lock(opening());
  copy.libraries = loaded->libraries;
  copy.device_code = loaded->device_code;
  return copy;
}

const StrategyModule& load_copy(const ModuleCopy& copy) {
  Image image(copy.bytes);
  std::optional<Builder> builder;
  if (copy.has_source) builder.emplace(copy.given, image.stamp().source);
  const Image::Opened opened = blaming(copy.given, [&] { return image.open(); });
  Loaded& loaded = enrol(copy.given, std::move(image), std::move(builder), opened);
  loaded.libraries = copy.libraries;
  loaded.device_code = copy.device_code;
  return loaded.strategy;
}

Variants variants_of(const StrategyModule& strategy) {
  const Loaded* loaded = registry().holder_of(strategy);
  const bool is_built = loaded != nullptr && !loaded->builder;
  Variants found;
  for (const Variant& variant : variants()) {
    const bool has = is_built ? !loaded->image.carried(variant).empty() : strategy.has_lanes;
    if (has || !variant.simd) found.names.emplace_back(variant.name);
  }
  try {
    strategy.open_cuda(strategy, {});
    found.names.emplace_back(cuda_variant().name);
  } catch (const std::runtime_error& error) {
    found.why_no_cuda = error.what();
  }
  return found;
}

std::string portable_module(const StrategyModule& strategy) {
  const Loaded* loaded = registry().holder_of(strategy);
  if (loaded == nullptr) return "";
  if (!loaded->builder) return read_bytes(loaded->file);
  // This call compiles the device code, if that is possible.
  variants_of(strategy);
  const auto built = variants().first(strategy.has_lanes ? variants().size() : 1);
  return loaded->builder->bundle(built.subspan(1), loaded->device_code);
}

std::string cpp_of(const fs::path& text) {
  const StrategyPath path = StrategyPath::of(text);
  read_bytes(path.file);
  if (!is_python(path.file)) throw InputError("{}: is not Python", path.file.string());
  return read_bytes(Builder(path).cpp_file());
}

BuiltModule build_module(const fs::path& source) {
  const Loaded& loaded = load(source);
  if (!loaded.builder)
    throw InputError("{}: is a module already; name its source", source.string());
  BuiltModule module{.strategy = &loaded.strategy, .variants = variants_of(loaded.strategy)};
  module.bytes = portable_module(loaded.strategy);
  module.sources = files_of(loaded.strategy);
  return module;
}

}  // namespace lockstep
