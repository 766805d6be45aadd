#include "data/formats/arrow/arrow_part.hpp"

#include <dlfcn.h>

#include "base/error.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

const ArrowPart*& host_part() {
  static const ArrowPart* part = nullptr;
  return part;
}

/// The plugin lies beside the program in a build folder, and under lib/ in an installation.
fs::path part_file() {
  constexpr const char* name = "lockstep-arrow.so";
  const fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = folder.parent_path() / "lib/lockstep" / name;
  return !exists(folder / name) && exists(installed) ? installed : folder / name;
}

const ArrowPart& load_part() {
  const fs::path file = part_file();
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  const auto* part = static_cast<const ArrowPart*>(
      library == nullptr ? nullptr : dlsym(library, "lockstep_arrow_part"));
  if (part != nullptr && part->version == ArrowPart::current_version) return *part;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps one for each thread
  const std::string cause = part == nullptr ? dlerror() : file.string() + " is of another version";
  throw InputError(
      "Feather and Parquet need Apache Arrow, which this build lacks ({}); scripts/build.sh "
      "installs "
      "it from the pyarrow wheel and builds the missing part",
      cause);
}

}  // namespace

const ArrowPart& arrow_part() {
  if (host_part() != nullptr) return *host_part();
  static const ArrowPart& loaded = load_part();
  return loaded;
}

void use_arrow_part(const ArrowPart& part) { host_part() = &part; }

}  // namespace lockstep
