#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "backtest/compiler/compiler.hpp"
#include "backtest/compiler/image.hpp"

namespace lockstep {

/// Compiles a user's strategy, and keeps what it makes in the cache. Files there are named after
/// the code_id and appear whole, so processes need no lock: at worst both do the same work.
/// Any thread may call it. A strategy that does not compile, or has a mistake of mistakes.hpp,
/// throws an InputError, and nothing of it is kept.
class Builder {
 public:
  /// Needs no compiler when the cache has this source.
  explicit Builder(const std::filesystem::path& file);
  /// For the source as it was read earlier, whatever has become of its files.
  Builder(std::filesystem::path file, Source source);

  const Source& source() const { return source_; }

  /// The bytes of a module with that variant alone.
  std::string library(const Variant& variant) const;
  /// The CUDA variant. Throws std::runtime_error, with the reason, when there can be none.
  std::string device_code() const;
  /// The bytes of the scalar module, carrying these other variants and any device code.
  std::string bundle(std::span<const Variant> others, const std::string& device_code) const;

 private:
  std::filesystem::path entry(const Variant& variant, std::string_view extension) const;
  bool recall(const std::filesystem::path& main);
  std::string object(const Variant& variant) const;
  /// Compiles it while the source is searched for mistakes.
  std::string checked_scalar(const Compiler& compiler) const;
  void warn_if_unchecked() const;
  void check_unchanged() const;
  /// Turns the compiler's pages into a short report, and keeps them in a log.
  void reporting_failure(const std::function<void()>& work) const;

  std::filesystem::path given_;
  std::filesystem::path folder_;  ///< This source's part of the cache.
  Source source_;
};

/// Writes a file into the cache, and returns its path. `name` may be absolute if it is in the
/// cache.
std::filesystem::path keep_in_cache(const std::filesystem::path& name, std::string_view bytes);

}  // namespace lockstep
