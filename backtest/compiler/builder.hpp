#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "backtest/compiler/compiler.hpp"
#include "backtest/compiler/image.hpp"
#include "backtest/compiler/python.hpp"

namespace lockstep {

/// Compiles a user's strategy, and keeps the results in the cache. Cached files are named after the
/// code_id and appear atomically, so processes need no lock: at worst two do the same work.
///
/// Any thread may call it. If the strategy does not compile, or has a mistake that
/// diagnostics/mistakes.hpp finds, it throws an InputError and caches no code.
class Builder {
 public:
  /// Needs no compiler when the cache has this source.
  explicit Builder(const StrategyPath& given);
  /// Takes a source that was read earlier, even if its files have changed or gone since.
  Builder(std::filesystem::path file, Source source);

  const Source& source() const { return source_; }
  /// The C++ that is compiled. For Python that is the header which it was turned into.
  std::filesystem::path cpp_file() const;

  /// The bytes of a module that holds only this variant.
  std::string library(const Variant& variant) const;
  /// The CUDA variant. Throws std::runtime_error, with the reason, if it cannot be made.
  std::string device_code(const std::stop_token& stop) const;
  /// The bytes of the scalar module, with the other variants and any device code embedded in it.
  std::string bundle(std::span<const Variant> others, const std::string& device_code) const;

 private:
  std::filesystem::path entry(const Variant& variant, std::string_view extension) const;
  bool recall_files();
  /// Reads Python and the files that it needs, and translates it unless the cache has the header.
  void read_python();
  /// Where the cache keeps the translation of the files as `source_` has them.
  std::filesystem::path translation_entry() const;
  std::string object(const Variant& variant) const;
  /// Compiles the scalar variant while another thread searches the source for mistakes.
  std::string checked_scalar(const Compiler& compiler) const;
  void warn_if_unchecked() const;
  void check_unchanged() const;
  /// Turns the compiler's pages into a short report, and keeps them in a log.
  void reporting_failure(const std::function<void()>& work) const;

  std::filesystem::path given_;
  std::filesystem::path folder_;  ///< This source's part of the cache.
  Source source_;
};

/// Keeps the header that the Python package has made of a class, and returns a path to load it by.
std::filesystem::path keep_traced(const std::string& name, std::string_view header);

/// Writes a file into the cache, and returns its path. `name` may be absolute if it is in the
/// cache.
std::filesystem::path keep_in_cache(const std::filesystem::path& name, std::string_view bytes);

}  // namespace lockstep
