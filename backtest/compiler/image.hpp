// A module's file. It is the library of one variant, with a stamp in a section, and may carry the
// libraries of other variants in further sections. The stamp is read before any of it runs.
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

/// Its fields must stay, so that any version can say how to rebuild the module of any other.
struct Stamp {
  int abi = 0;
  std::string build_id;
  std::string code_id;
  Source source;
};

/// Contents by name.
using Sections = std::map<std::string, std::string>;

Sections::value_type stamp_section(const Source& source);
std::string section_name(const Variant& variant);

/// The driver is given no length, and reads as far as the header says.
bool is_whole_fatbin(std::string_view bytes);

class Image {
 public:
  /// Throws an InputError for what is no module of any version.
  explicit Image(std::string bytes);

  const Stamp& stamp() const { return stamp_; }
  /// Empty for a variant that it does not carry.
  std::string carried(const Variant& variant) const;

  struct Opened {
    const ModuleEntry* entry;
    std::filesystem::path file;  ///< Has the same bytes for as long as the process lives.
  };

  /// Loads a copy in memory, for good, so that overwriting the file harms no running program.
  Opened open() const;

 private:
  std::string bytes_;
  Stamp stamp_;
};

}  // namespace lockstep
