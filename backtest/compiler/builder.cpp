#include "backtest/compiler/builder.hpp"

#include <future>

#include "backtest/compiler/diagnostics/diagnosis.hpp"
#include "backtest/compiler/diagnostics/mistakes.hpp"
#include "backtest/compiler/elf.hpp"
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/system/child_process.hpp"
#include "base/system/files.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// The cache's list of the files that the source included when last compiled, one on each line.
constexpr const char* file_list = "files.txt";
/// The cache's note of why the search for mistakes was incomplete, so that later runs can warn too.
constexpr const char* unchecked_note = "unchecked.txt";

fs::path cache_folder() {
  const fs::path own = environment_variable("LOCKSTEP_CACHE");
  if (!own.empty()) return absolute(own);
  const fs::path caches = environment_variable("XDG_CACHE_HOME");
  if (caches.is_absolute()) return caches / "lockstep";
  const fs::path home = environment_variable("HOME");
  if (home.is_absolute()) return home / ".cache" / "lockstep";
  throw InputError("there is no folder for compiled strategies; set LOCKSTEP_CACHE or HOME");
}

[[noreturn]] void refuse_as_changed(const fs::path& file) {
  throw InputError("{}: was changed while in use; run the command again", file.string());
}

fs::path folder_for(const Source& source) {
  return cache_folder() / "strategies" / digest_of(source.named_at(source.main).string());
}

/// Reads a compiled file from the cache. One that a crash has left incomplete counts as missing.
std::optional<std::string> cached(const fs::path& file) {
  try {
    std::string bytes = read_bytes(file);
    elf_sections(bytes);
    return bytes;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

fs::path keep_in_cache(const fs::path& name, std::string_view bytes) {
  fs::path file = cache_folder() / name;
  try {
    create_directories(file.parent_path());
    replace_file(file, bytes);
  } catch (const std::system_error& error) {
    throw InputError("the cache {} cannot be written ({}); set LOCKSTEP_CACHE to another folder",
                     cache_folder().string(), error.code().message());
  }
  return file;
}

fs::path keep_traced(const std::string& name, std::string_view header) {
  return keep_in_cache(fs::path("classes") / digest_of(header) / (name + ".traced"), header);
}

Builder::Builder(const StrategyPath& given) : given_(given.file) {
  const fs::path main = canonical(absolute(given_).parent_path()) / given_.filename();
  source_ = {.main = main, .selection = given.selection};
  folder_ = folder_for(source_);
  if (is_python(main)) {
    read_python();
    return;
  }
  if (main.string().find_first_of("\"\\\n") != std::string::npos) {
    throw InputError("{}: compilers cannot take a path with a \", a \\ or a line break; rename it",
                     main.string());
  }
  if (recall_files() && exists(entry(variants().front(), "so"))) return;

  std::vector<fs::path> names;
  reporting_failure(
      [&] { names = blaming(given_.string(), [] { return Compiler(); }).files_of(main); });
  source_ = Source::read(main, names);
  keep_in_cache(folder_ / file_list, join({names.begin(), names.end()}, "\n"));
}

Builder::Builder(fs::path file, Source source)
    : given_(std::move(file)), folder_(folder_for(source)), source_(std::move(source)) {}

/// Reads the source by the cached list of its files, if there is one. The list can only be out of
/// date if one of its files has changed, and then the cache has no entry for their hashes.
bool Builder::recall_files() {
  std::error_code unreachable;
  if (!exists(folder_ / file_list, unreachable)) return false;
  const std::string list = read_bytes(folder_ / file_list);
  const auto names = split(list, '\n');
  source_.files = Source::read(source_.main, {names.begin(), names.end()}).files;
  return true;
}

void Builder::read_python() {
  if (!recall_files() || !exists(translation_entry())) {
    const Source before = Source::read(source_.main, {source_.main.filename()});
    const Translation made = translate(given_, source_.main, source_.selection);
    source_.files = Source::read(source_.main, made.files).files;
    if (source_.files.front() != before.files.front()) refuse_as_changed(given_);
    keep_in_cache(translation_entry(), made.header);
    keep_in_cache(folder_ / file_list, join({made.files.begin(), made.files.end()}, "\n"));
  }
  source_.translation = digest_of(read_bytes(translation_entry()));
}

fs::path Builder::translation_entry() const {
  Digest digest;
  digest.add_text(translator_id());
  for (const Source::File& file : source_.files) digest.add_text(file.hash);
  return folder_ / (digest.finish() + ".hpp");
}

fs::path Builder::cpp_file() const {
  if (!is_python(source_.main)) return source_.main;
  fs::path file = translation_entry();
  // The cache may be deleted while a daemon runs.
  if (!exists(file)) keep_in_cache(file, translate(given_, source_.main, source_.selection).header);
  if (digest_of(read_bytes(file)) != source_.translation) {
    remove(file);
    refuse_as_changed(given_);
  }
  return file;
}

fs::path Builder::entry(const Variant& variant, std::string_view extension) const {
  return folder_ / fmt::format("{}-{}.{}", source_.code_id(), variant.name, extension);
}

std::string Builder::object(const Variant& variant) const {
  if (auto bytes = cached(entry(variant, "o"))) return std::move(*bytes);
  const Compiler compiler = blaming(given_.string(), [] { return Compiler(); });
  // Full optimisation of thousands of generated lines takes minutes. The results are the same.
  constexpr std::uintmax_t most_optimised_bytes = 50'000;
  Variant built = variant;
  if (is_python(source_.main) && file_size(cpp_file()) > most_optimised_bytes)
    built.flags.emplace_back("-O1");
  log_info("compiling {} ({})", given_.string(), variant.name);
  std::string bytes;
  reporting_failure([&] {
    bytes = variant.simd || is_python(source_.main) ? compiler.compile(cpp_file(), built)
                                                    : checked_scalar(compiler);
  });
  check_unchanged();
  keep_in_cache(entry(variant, "o"), bytes);
  return bytes;
}

/// A mistake is reported in preference to a compiler's error, because it may be the cause: a chain
/// of comparisons, for one, does not compile in lanes.
std::string Builder::checked_scalar(const Compiler& compiler) const {
  const Variant& scalar = variants().front();
  auto compiled =
      std::async(std::launch::async, [&] { return compiler.compile(source_.main, scalar); });
  const std::string why_unchecked = check_for_mistakes(source_);
  std::string bytes = compiled.get();
  if (!why_unchecked.empty()) keep_in_cache(entry(scalar, unchecked_note), why_unchecked);
  return bytes;
}

void Builder::warn_if_unchecked() const {
  const fs::path note = entry(variants().front(), unchecked_note);
  if (!exists(note)) return;
  log_warning("{} could not be fully checked for mistakes: {}", given_.string(), read_bytes(note));
}

std::string Builder::library(const Variant& variant) const {
  std::optional<std::string> bytes = cached(entry(variant, "so"));
  if (!bytes) {
    const std::string compiled = object(variant);
    reporting_failure([&] { bytes = Compiler().link(compiled, {stamp_section(source_)}); });
    keep_in_cache(entry(variant, "so"), *bytes);
  }
  if (!variant.simd) warn_if_unchecked();
  return std::move(*bytes);
}

std::string Builder::device_code(const std::stop_token& stop) const {
  const Variant variant = cuda_variant();
  Digest flags;
  for (const std::string& flag : variant.flags) flags.add_text(flag);
  const fs::path file = entry(variant, flags.finish().substr(0, 8) + ".fatbin");
  if (std::string bytes = exists(file) ? read_bytes(file) : ""; is_whole_fatbin(bytes))
    return bytes;

  log_info("compiling {} ({})", given_.string(), variant.name);
  std::string bytes;
  try {
    bytes = Compiler(stop).compile_for_gpu(cpp_file());
  } catch (const CompileFailure& failure) {
    const fs::path log = folder_ / "cuda-errors.txt";
    keep_in_cache(log, failure.what());
    throw std::runtime_error(fmt::format("{} (all that nvcc said is in {})",
                                         diagnose_nvcc(failure.what()), log.string()));
  }
  check_unchanged();
  keep_in_cache(file, bytes);
  return bytes;
}

void Builder::check_unchanged() const {
  if (!is_python(source_.main) && source_.read_again(source_.main).files != source_.files) {
    refuse_as_changed(given_);
  }
}

std::string Builder::bundle(std::span<const Variant> others, const std::string& device_code) const {
  std::vector<std::future<std::string>> libraries;
  for (const Variant& variant : others) {
    libraries.push_back(std::async(std::launch::async, [&] { return library(variant); }));
  }
  Sections sections{stamp_section(source_)};
  if (!device_code.empty()) sections.emplace(section_name(cuda_variant()), device_code);
  for (std::size_t index = 0; index < others.size(); ++index) {
    sections.emplace(section_name(others[index]), libraries[index].get());
  }
  const std::string compiled = object(variants().front());
  std::string bytes;
  reporting_failure([&] { bytes = Compiler().link(compiled, sections); });
  return bytes;
}

void Builder::reporting_failure(const std::function<void()>& work) const {
  try {
    work();
  } catch (const CompileFailure& failure) {
    const fs::path log = folder_ / "errors.txt";
    keep_in_cache(log, failure.what());
    if (is_python(source_.main)) {
      throw InputError(
          "{}: the C++ that Lockstep made of it did not compile. Unless the compiler is older than "
          "GCC 12 or Clang 16, that is a fault in Lockstep; please report it with {}",
          given_.string(), log.string());
    }
    throw InputError("{}\nAll that the compiler said is in {}",
                     diagnose(failure.what(), source_.main), log.string());
  }
}

}  // namespace lockstep
