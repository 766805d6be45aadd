// The file format of a compiled strategy. A module is the shared library of one variant, with a
// Stamp in one section, and perhaps the libraries of other variants in further sections. The stamp
// is read before any of the module's code runs.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "backtest/compiler/build_flags.hpp"
#include "backtest/compiler/source.hpp"
#include "kernels/user/entry.hpp"

namespace lockstep {

/// Records what a module was built from. Its fields must never change, so that any version of
/// Lockstep can tell how to rebuild a module of any other.
struct Stamp {
  int abi = 0;
  std::string build_id;
  std::string code_id;
  Source source;
};

/// The contents of ELF sections, by name.
using Sections = std::map<std::string, std::string>;

Sections::value_type stamp_section(const Source& source);
std::string section_name(const Variant& variant);

/// Whether CUDA device code is complete. NVIDIA's driver is given no length, and would read as far
/// as the header says.
bool is_whole_fatbin(std::string_view bytes);

/// A module's bytes, which can be inspected before they are loaded.
class Image {
 public:
  /// Throws an InputError unless the bytes are a module, of whatever version.
  explicit Image(std::string bytes);

  const Stamp& stamp() const { return stamp_; }
  /// The embedded library or device code of a variant, or an empty string if there is none.
  std::string carried(const Variant& variant) const;

  struct Opened {
    const ModuleEntry* entry;
    std::filesystem::path file;  ///< Holds the module's bytes until the process ends.
  };

  /// Loads the module from a copy in memory, so that overwriting its file cannot harm a running
  /// program. It is never unloaded.
  Opened open() const;

 private:
  std::string bytes_;
  Stamp stamp_;
};

}  // namespace lockstep
